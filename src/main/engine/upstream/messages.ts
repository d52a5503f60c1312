import { isJsonObject, onOneLine, textAt, type JsonObject } from '../../../mcp/json.ts'
import { MODERN_REVISION } from '../../../shared/limits.ts'
import { VERSION } from '../../../shared/version.ts'
import type { UpstreamCall } from './types.ts'

export const CLIENT_INFO = { name: 'toolwatch', version: VERSION }
export const USER_AGENT = `toolwatch/${VERSION}`

/** What 2026-07-28 has in every request instead of a handshake. */
const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': MODERN_REVISION,
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
  'io.modelcontextprotocol/clientCapabilities': {},
}
const MODERN_MEMBERS = `${JSON.stringify(MODERN_META).slice(1, -1)},`

/** A request that still needs its id. */
export interface Draft {
  method: string
  headers: readonly string[]
  body(id: number): string
}

const NO_HEADERS: readonly string[] = []

function modernHeaders(method: string): string[] {
  return ['mcp-protocol-version', MODERN_REVISION, 'mcp-method', method]
}

export function draft(method: string, params: JsonObject, modern: boolean): Draft {
  return {
    method,
    headers: modern ? modernHeaders(method) : NO_HEADERS,
    body: (id) =>
      JSON.stringify({
        jsonrpc: '2.0',
        id,
        method,
        params: modern ? { ...params, _meta: MODERN_META } : params,
      }),
  }
}

export function notification(method: string, params?: JsonObject): string {
  return JSON.stringify({ jsonrpc: '2.0', method, params })
}

/** Toolwatch declares no capabilities, so `ping` is all that a server may ask of it. */
export function answerTo(id: string | number, method: string): string {
  const answer =
    method === 'ping' ? { result: {} } : { error: { code: -32601, message: 'Method not found' } }
  return JSON.stringify({ jsonrpc: '2.0', id, ...answer })
}

const NEEDS_ENCODING = /[^\x20-\x7e]|^ | $|^=\?base64\?.*\?=$/

function headerValue(text: string): string {
  return NEEDS_ENCODING.test(text) ? `=?base64?${Buffer.from(text).toString('base64')}?=` : text
}

function mirrored(call: UpstreamCall, path: string[]): string | undefined {
  let value: unknown = call.arguments
  for (const key of path) {
    value = isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined
  }
  if (typeof value === 'string') return headerValue(value)
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    return textAt(call.argumentsJson, path)
  }
  if (typeof value === 'number' || typeof value === 'boolean') return String(value)
  return JSON.isRawJSON(value) ? value.rawJSON : undefined
}

function callHeaders(call: UpstreamCall): string[] {
  const headers = modernHeaders('tools/call')
  headers.push('mcp-name', headerValue(call.name))
  for (const { header, path } of call.headerParameters) {
    const value = mirrored(call, path)
    if (value !== undefined) headers.push(`Mcp-Param-${header}`, value)
  }
  return headers
}

/** The id doubles as the progress token, which is always sent: progress resets the idle timeout. */
export function callDraft(call: UpstreamCall, modern: boolean): Draft {
  const own = call.meta ? JSON.stringify({ ...call.meta, progressToken: undefined }) : '{}'
  const meta = (own === '{}' ? '' : `${own.slice(1, -1)},`) + (modern ? MODERN_MEMBERS : '')
  const params = `"name":${JSON.stringify(call.name)},"arguments":${onOneLine(call.argumentsJson)}`
  return {
    method: 'tools/call',
    headers: modern ? callHeaders(call) : NO_HEADERS,
    body: (id) =>
      `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{${params},"_meta":{${meta}"progressToken":${id}}}}`,
  }
}
