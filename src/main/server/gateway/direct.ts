import type { IncomingHttpHeaders } from 'node:http'
import { isJsonObject, type JsonObject, textAt } from '../../../mcp/json.ts'
import { CONTRACTS, MODERN_REVISION } from '../../../shared/limits.ts'

export type Era = 'legacy' | 'modern'
export type RequestId = string | number

/** A well-formed `tools/call` or `tools/list`, which the gateway answers without the SDK. */
export interface DirectRequest {
  method: 'tools/call' | 'tools/list'
  era: Era
  id: RequestId
  params: JsonObject
}

export const PROTOCOL_META = 'io.modelcontextprotocol/'
const VERSION_KEY = `${PROTOCOL_META}protocolVersion`
const CAPABILITIES_KEY = `${PROTOCOL_META}clientCapabilities`
const CLIENT_KEY = `${PROTOCOL_META}clientInfo`

function isRequestId(value: unknown): value is RequestId {
  return typeof value === 'string' || Number.isInteger(value)
}

/** The JSON of the id at `path` in a message, read again from its text if parsing lost digits. */
export function idJsonOf(id: unknown, text: string, ...path: string[]): string {
  return typeof id === 'number' && !Number.isSafeInteger(id)
    ? textAt(text, path)
    : JSON.stringify(id)
}

function eraOf(headers: IncomingHttpHeaders, method: string, params: JsonObject): Era | undefined {
  const { _meta: meta = {}, name } = params
  if (!isJsonObject(meta)) return undefined
  if (meta.progressToken !== undefined && !isRequestId(meta.progressToken)) return undefined
  const revision = headers['mcp-protocol-version']
  if (revision !== MODERN_REVISION) {
    const known = revision === undefined || CONTRACTS.extended.revisions.includes(String(revision))
    return known && !(VERSION_KEY in meta) ? 'legacy' : undefined
  }
  const client = meta[CLIENT_KEY]
  const wellFormed =
    meta[VERSION_KEY] === revision &&
    isJsonObject(meta[CAPABILITIES_KEY]) &&
    (client === undefined ||
      (isJsonObject(client) &&
        typeof client.name === 'string' &&
        typeof client.version === 'string')) &&
    headers['mcp-method'] === method &&
    (method !== 'tools/call' || headers['mcp-name'] === name)
  return wellFormed ? 'modern' : undefined
}

/** Errs towards the SDK: whatever is unusual in any way gets its full validation. */
export function directRequest(
  headers: IncomingHttpHeaders,
  message: unknown,
): DirectRequest | undefined {
  if (!isJsonObject(message)) return undefined
  const { jsonrpc, id, method, params = {} } = message
  if (jsonrpc !== '2.0' || !isRequestId(id) || !isJsonObject(params)) return undefined
  if (Object.keys(message).length > ('params' in message ? 4 : 3)) return undefined
  if (method === 'tools/call') {
    const { name, arguments: values = {}, task } = params
    if (typeof name !== 'string' || !isJsonObject(values) || task !== undefined) return undefined
  } else if (method !== 'tools/list' || params.cursor !== undefined) return undefined
  const era = eraOf(headers, method, params)
  return era && { method, era, id, params }
}
