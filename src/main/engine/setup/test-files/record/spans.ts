import { type Piece, templateOf } from '../format/template.ts'

/** A stretch of a text that `${name}` takes the place of. */
export interface Span {
  at: number
  length: number
  name: string
  /** Text that follows the name. */
  after?: string
}

/** The text as a template. Of spans that overlap, the one that is given first counts. */
export function withSpans(text: string, spans: Span[]): string {
  const taken = new Uint8Array(text.length)
  const kept = spans.filter(({ at, length }) => {
    if (taken.subarray(at, at + length).includes(1)) return false
    taken.fill(1, at, at + length)
    return true
  })
  const pieces: Piece[] = []
  let end = 0
  for (const { at, length, name, after = '' } of kept.toSorted((a, b) => a.at - b.at)) {
    pieces.push(text.slice(end, at), { name }, after)
    end = at + length
  }
  return templateOf([...pieces, text.slice(end)])
}

/** Every place of `part` in a text. */
export function spansOf(part: string, text: string, name: string): Span[] {
  const spans: Span[] = []
  for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + part.length)) {
    spans.push({ at, length: part.length, name })
  }
  return spans
}

/** `wanted`, or else that with the first number that is free. */
export function freeName(wanted: string, taken: ReadonlySet<string>, joint = '_'): string {
  let name = wanted
  for (let nth = 2; taken.has(name); nth++) name = `${wanted}${joint}${nth}`
  return name
}
