export type TokenKind = 'key' | 'string' | 'number' | 'word'

const COLOURED = /("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)(:?)|(-?\d[\d.eE+-]*)|true|false|null/g

/** Splits laid-out JSON into runs that add up to the same text; plain runs have no kind. */
export function colouredRuns(text: string): { text: string; kind?: TokenKind }[] {
  const runs: { text: string; kind?: TokenKind }[] = []
  let end = 0
  for (const { 0: match, 1: string, 2: colon, 3: number, index } of text.matchAll(COLOURED)) {
    const kind = string ? (colon ? 'key' : 'string') : number ? 'number' : 'word'
    runs.push({ text: text.slice(end, index) }, { text: string ?? match, kind })
    end = index + (string ?? match).length
  }
  return [...runs, { text: text.slice(end) }]
}

export interface Chunk {
  text: string
  /** It starts inside a line, where colouring could not tell a string from what lies between. */
  midLine: boolean
}

const CHUNK_LENGTH = 3000
const LONGEST_LINE = 16_000

/** Pieces that the browser can lay out one at a time, ending at a line break where there is one. */
export function chunksOf(text: string): Chunk[] {
  const chunks: Chunk[] = []
  for (let start = 0; start < text.length;) {
    const ahead = text.slice(start, start + LONGEST_LINE)
    const splitsPair = (text.codePointAt(start + ahead.length - 1) ?? 0) > 0xffff
    const length = ahead.indexOf('\n', CHUNK_LENGTH) + 1 || ahead.length + (splitsPair ? 1 : 0)
    chunks.push({
      text: text.slice(start, start + length),
      midLine: start > 0 && text[start - 1] !== '\n',
    })
    start += length
  }
  return chunks
}
