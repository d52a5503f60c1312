import { type JsonObject, parseObject, splitArray, stringEnd } from '../../../mcp/json.ts'
import { EDGE_CHARACTERS } from '../../../mcp/messages.ts'
import { LIMITS } from '../../../shared/limits.ts'

const QUOTE = 0x22
const COLON = 0x3a
const OPEN_ARRAY = 0x5b
const CLOSE_ARRAY = 0x5d
const OPEN_OBJECT = 0x7b
const CLOSE_OBJECT = 0x7d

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
      // One entry more than a catalog may hold is enough to refuse it.
      const { elements, end } = splitArray(text, at, LIMITS.catalogTools + 1)
      cut = { rest: text.slice(0, at + 1) + text.slice(end), entries: elements }
      at = end
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) depth++
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) depth--
  }
  return cut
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
