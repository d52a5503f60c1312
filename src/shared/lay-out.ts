import { MIB } from './limits.ts'

const INDENT = '  '
/** Deeper levels stop moving right, so that the text grows no faster than its source. */
const MAX_INDENTS = 24

/** A string (which may be cut short), an empty container, a punctuation mark, or any other run. */
const TOKEN = /"[^"\\]*(?:\\[^]?[^"\\]*)*"?|\[\s*\]|\{\s*\}|[[\]{},:]|[^\s"[\]{},:]+/g

/**
 * Indents JSON without parsing it, so that every digit, escape and repeated key stays as it was
 * sent, and text that was cut is laid out as far as it goes. Other text is given back as it is.
 */
export function layOut(json: string, maxIndents = MAX_INDENTS): string {
  if (!/^\s*[[{]/.test(json)) return json
  let depth = 0
  let text = ''
  const lineBreak = (): string => `\n${INDENT.repeat(Math.min(Math.max(depth, 0), maxIndents))}`
  for (const [token] of json.matchAll(TOKEN)) {
    if (token === '{' || token === '[') {
      depth++
      text += token + lineBreak()
    } else if (token === '}' || token === ']') {
      depth--
      text += lineBreak() + token
    } else if (token === ',') text += token + lineBreak()
    else text += token === ':' ? ': ' : token
  }
  return text
}

/**
 * JSON laid out for reading, whatever its size. `\u0072m` reads `rm`, and every digit and repeated
 * key stays.
 */
export function readable(json: string): string {
  const plain = json.replaceAll(/\\(?:u([\da-f]{4})|.)/gi, (escape, hex?: string) => {
    const character = hex ? String.fromCharCode(Number.parseInt(hex, 16)) : ''
    return character < ' ' || '"\\'.includes(character) ? escape : character
  })
  return layOut(plain, json.length > MIB ? 1 : MAX_INDENTS)
}
