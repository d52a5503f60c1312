import { splitArray, stringEnd } from './json.ts'

const QUOTE = 0x22
const COLON = 0x3a
const OPEN_ARRAY = 0x5b
const CLOSE_ARRAY = 0x5d
const OPEN_OBJECT = 0x7b
const CLOSE_OBJECT = 0x7d

/**
 * Takes up to `most` entries out of a message's `result.tools`. Parsing megabytes in one piece would stall
 * every Call; what is left parses at once, and the entries can be parsed a few at a time.
 */
export function cutEntries(
  text: string,
  most: number,
): { rest: string; entries: string[] } | undefined {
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
      const { elements, end } = splitArray(text, at, most)
      cut = { rest: text.slice(0, at + 1) + text.slice(end), entries: elements }
      at = end
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) depth++
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) depth--
  }
  return cut
}
