import { isJsonObject, memberText, type JsonObject } from '../../mcp/json.ts'

export const PARSE_ERROR = -32_700
export const INVALID_REQUEST = -32_600
export const INTERNAL_ERROR = -32_603

export const LIST_CHANGED = 'notifications/tools/list_changed'
const REVISION_KEY = 'io.modelcontextprotocol/protocolVersion'

/** What the bridge has to know of a message. Its text is passed on as it came. */
export interface Message {
  text: string
  method: string | undefined
  params: JsonObject
  /** The ids that await an answer, as written. More than one only in a batch. */
  ids: string[]
  holdsCall: boolean
  /** From 2026-07-28 on, each message names its revision. */
  revision: string | undefined
}

function objectOrEmpty(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {}
}

function stringOrNone(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}

/** Throws when the text is not JSON. */
export function readMessage(text: string): Message {
  const value: unknown = JSON.parse(text)
  const parts = (Array.isArray(value) ? value : [value]).map(objectOrEmpty)
  const requests = parts.filter((part) => 'id' in part && !('result' in part || 'error' in part))
  const { method, params: given } = objectOrEmpty(value)
  const params = objectOrEmpty(given)
  return {
    text,
    method: stringOrNone(method),
    params,
    ids: requests.map(
      ({ id }) => (!Array.isArray(value) && memberText(text, 'id')) || JSON.stringify(id),
    ),
    holdsCall: parts.some((part) => part.method === 'tools/call'),
    revision: stringOrNone(objectOrEmpty(params['_meta'])[REVISION_KEY]),
  }
}

/** The headers in which HTTP repeats parts of a 2026-07-28 message. */
export function mirroredHeaders({ revision, method, params }: Message): Record<string, string> {
  if (revision === undefined) return {}
  const name = stringOrNone(params.name ?? params.uri)
  const mirrored = { 'mcp-protocol-version': revision, 'mcp-method': method, 'mcp-name': name }
  return Object.fromEntries(
    Object.entries(mirrored).flatMap(([header, text]) => {
      if (text === undefined) return []
      return [[header, /^[\w./:-]+$/.test(text) ? text : `=?base64?${base64(text)}?=`]]
    }),
  )
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64')
}

export function isAnswer(text: string): boolean {
  return text.startsWith('[') || memberText(text, 'method') === undefined
}

export function errorAnswer(id: string, code: number, message: string): string {
  return `{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify({ code, message })}}`
}

/** A failed Call is a result, so that the model reads why. */
export function failedCall(id: string, text: string, modern: boolean): string {
  const result = { content: [{ type: 'text', text }], isError: true }
  const whole = modern ? { resultType: 'complete', ...result } : result
  return `{"jsonrpc":"2.0","id":${id},"result":${JSON.stringify(whole)}}`
}

const ID = String.raw`"id"\s*:\s*(-?\d+|"[\w.:-]*")`
const PLAIN_MEMBER = String.raw`"\w+"\s*:\s*"[^"\\]*"`
const ID_FIRST = new RegExp(String.raw`^\s*\{(?:\s*${PLAIN_MEMBER}\s*,)*\s*${ID}`)
const ID_LAST = new RegExp(String.raw`${ID}(?:\s*,\s*${PLAIN_MEMBER})*\s*\}\s*$`)

/** The id of a request too large to keep, which stands before or after its parameters. */
export function idNearEdges(head: string, tail: string): string {
  return (ID_FIRST.exec(head) ?? ID_LAST.exec(tail))?.[1] ?? 'null'
}
