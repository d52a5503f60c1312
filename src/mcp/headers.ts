import { isJsonObject, type JsonObject, textAt } from './json.ts'
import { methodRow } from './methods.ts'

/** The headers of Streamable HTTP, in lower case as Node gives them. */
export const HEADER = {
  revision: 'mcp-protocol-version',
  session: 'mcp-session-id',
  method: 'mcp-method',
  name: 'mcp-name',
  lastEventId: 'last-event-id',
} as const

export const JSON_TYPE = 'application/json'
export const EVENT_STREAM_TYPE = 'text/event-stream'
/** The `Accept` of a POST. */
export const ANSWER_TYPES = `${JSON_TYPE}, ${EVENT_STREAM_TYPE}`

/** The keyword by which an input schema has an argument mirrored into a header. */
export const HEADER_KEYWORD = 'x-mcp-header'

/** An argument that `x-mcp-header` mirrors into `Mcp-Param-<header>`. */
export interface HeaderParameter {
  header: string
  path: string[]
}

const ENCODED = /^=\?base64\?(.*)\?=$/
const UNSAFE = /[^\x20-\x7e]|^ | $/
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/

/** Text that a header could not carry unchanged travels as `=?base64?…?=`. */
export function encodeHeaderValue(text: string): string {
  if (!UNSAFE.test(text) && !ENCODED.test(text)) return text
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte))
  return `=?base64?${btoa(bytes.join(''))}?=`
}

/** Undefined when the value says that it is encoded, but is not UTF-8 in padded Base64. */
export function decodeHeaderValue(value: string): string | undefined {
  const encoded = ENCODED.exec(value)?.[1]
  if (encoded === undefined) return value
  if (encoded.length % 4 !== 0 || !BASE64.test(encoded)) return undefined
  try {
    const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0))
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes)
  } catch {
    return undefined
  }
}

/** What the `Mcp-Name` header of this request has to say, if it needs one. */
export function routingName(method: string, params: JsonObject): string | undefined {
  const key = methodRow(method)?.routingKey
  const name = key && params[key]
  return typeof name === 'string' ? name : undefined
}

/** The headers in which HTTP repeats parts of a modern message, as name, value, name, value… */
export function mirroredHeaders(revision: string, method: string, params: JsonObject): string[] {
  const headers = [
    HEADER.revision,
    encodeHeaderValue(revision),
    HEADER.method,
    encodeHeaderValue(method),
  ]
  const name = routingName(method, params)
  if (name !== undefined) headers.push(HEADER.name, encodeHeaderValue(name))
  return headers
}

function mirroredArgument(values: JsonObject, json: string, path: string[]): string | undefined {
  let value: unknown = values
  for (const key of path) {
    value = isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined
  }
  if (typeof value === 'string') return encodeHeaderValue(value)
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    return textAt(json, path)
  }
  if (typeof value === 'number' || typeof value === 'boolean') return String(value)
  return JSON.isRawJSON(value) ? value.rawJSON : undefined
}

/** The `Mcp-Param-*` headers of a Call, in the same form. `json` is the text of `values`. */
export function parameterHeaders(
  parameters: readonly HeaderParameter[],
  values: JsonObject,
  json: string,
): string[] {
  return parameters.flatMap(({ header, path }) => {
    const value = mirroredArgument(values, json, path)
    return value === undefined ? [] : [`Mcp-Param-${header}`, value]
  })
}

/** What HTTP allows as the name of a header. */
export const HEADER_NAME = /^[!#$%&'*+.^`|~\w-]+$/

/** The first `Mcp-Param-*` header of a request that is missing, or does not say what its argument says. */
export function mismatchedParameter(
  given: Readonly<Record<string, unknown>>,
  parameters: readonly HeaderParameter[],
  values: JsonObject,
  json: string,
): string | undefined {
  const wrong = parameters.find(({ header, path }) => {
    const expected = mirroredArgument(values, json, path)
    const told = given[`mcp-param-${header.toLowerCase()}`]
    if (expected === undefined || typeof told !== 'string') return expected !== told
    return decodeHeaderValue(told) !== decodeHeaderValue(expected)
  })
  return wrong && `Mcp-Param-${wrong.header}`
}
