import { isJsonObject, stringEnd, type JsonObject } from '../../../mcp/json.ts'
import { LIMITS } from '../../../shared/limits.ts'

const QUOTE = 0x22
const COMMA = 0x2c
const COLON = 0x3a
const OPEN_ARRAY = 0x5b
const CLOSE_ARRAY = 0x5d
const OPEN_OBJECT = 0x7b
const CLOSE_OBJECT = 0x7d

/**
 * The unparsed elements of the array that opens at `start`, and the index of its closing bracket.
 * One element more than a catalog may hold is kept, which is enough to refuse it.
 */
export function splitArray(text: string, start: number): { elements: string[]; end: number } {
  const elements: string[] = []
  let from = start + 1
  let depth = 0
  for (let at = from; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) at = stringEnd(text, at)
    else if (code === OPEN_OBJECT || code === OPEN_ARRAY) depth++
    else if (depth > 0) depth -= code === CLOSE_OBJECT || code === CLOSE_ARRAY ? 1 : 0
    else if (code === COMMA || code === CLOSE_ARRAY) {
      if (elements.length <= LIMITS.catalogTools) elements.push(text.slice(from, at).trim())
      if (code === COMMA) from = at + 1
      else return { elements: elements.length === 1 && !elements[0] ? [] : elements, end: at }
    }
  }
  return { elements, end: text.length }
}

/**
 * Takes the entries out of a message's `result.tools`. Parsing megabytes in one piece would stall
 * every Call; what is left parses at once, and the entries can be parsed a few at a time.
 */
export function cutEntries(text: string): { rest: string; entries: string[] } | undefined {
  const keys: string[] = []
  let cut: { rest: string; entries: string[] } | undefined
  let depth = 0
  let lastString = ''
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) {
      const end = stringEnd(text, at)
      if (depth <= 2) lastString = text.slice(at + 1, end)
      at = end
    } else if (code === COLON && depth <= 2) keys[depth] = lastString
    else if (code === OPEN_ARRAY && depth === 2 && keys[1] === 'result' && keys[2] === 'tools') {
      const { elements, end } = splitArray(text, at)
      cut = { rest: text.slice(0, at + 1) + text.slice(end), entries: elements }
      at = end
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) depth++
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) depth--
  }
  return cut
}

/** How much of each end of a message `idAtEdges` needs. */
export const EDGE_CHARACTERS = 128

const VERSION = String.raw`"jsonrpc"\s*:\s*"2\.0"`
const ID = String.raw`"id"\s*:\s*(\d+)`
const ANSWER = String.raw`"(?:result|error)"`
const ID_FIRST = new RegExp(
  String.raw`^\s*\{\s*(?:${VERSION}\s*,\s*)?${ID}\s*,\s*(?:${VERSION}\s*,\s*)?${ANSWER}`,
)
const ANSWER_FIRST = new RegExp(String.raw`^\s*\{\s*(?:${VERSION}\s*,\s*)?${ANSWER}`)
const ID_LAST = new RegExp(String.raw`,\s*${ID}\s*(?:,\s*${VERSION}\s*)?\}\s*$`)

/** Which request an answer that cannot be parsed is for: its id comes before or after the rest. */
export function idAtEdges(head: string, tail: string): number | undefined {
  const match = ID_FIRST.exec(head) ?? (ANSWER_FIRST.test(head) ? ID_LAST.exec(tail) : null)
  return match ? Number(match[1]) : undefined
}

export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text)
    return isJsonObject(value) ? value : undefined
  } catch {
    return undefined
  }
}

const PLAIN_HEAD = /^\{(?:"jsonrpc":"2\.0","id":([1-9]\d*),)?"result":(?=\{)/
const PLAIN_TAIL = /(?:,"jsonrpc":"2\.0","id":([1-9]\d*))?\}$/

/**
 * Reads an answer in either of the two forms that the SDKs write, whose result is all that lies
 * between a known head and tail. If that parses, its text is found with no further pass.
 */
export function plainResult(text: string): { message: JsonObject; json: string } | undefined {
  const head = PLAIN_HEAD.exec(text)
  const tail = head && PLAIN_TAIL.exec(text.slice(-EDGE_CHARACTERS))
  const id = tail?.[1] ?? head?.[1]
  if (!head || !tail || id === undefined) return undefined
  const json = text.slice(head[0].length, -tail[0].length)
  const result = parseObject(json)
  return result && { message: { jsonrpc: '2.0', id: Number(id), result }, json }
}
