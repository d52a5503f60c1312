import { createScanner, parseTree, type Node } from 'jsonc-parser'
import { lineEnding, splice } from './editor.ts'

export interface Member {
  name: string
  start: number
  end: number
  value: Node | undefined
  /** Where its comma is, if one follows. */
  comma: number | undefined
  /** Where each comment between the previous member's comma and this one starts. */
  comments: number[]
}

export function parseObject(text: string): Node | undefined {
  return parseTree(text, [], { allowTrailingComma: true })
}

/** Between two members there is nothing but blanks, comments and one comma. */
function scanGap(text: string, start: number, end: number): Pick<Member, 'comma' | 'comments'> {
  const scanner = createScanner(text.slice(start, end))
  let comma: number | undefined
  const comments: number[] = []
  for (scanner.scan(); scanner.getTokenLength() > 0; scanner.scan()) {
    const at = start + scanner.getTokenOffset()
    if (text[at] === ',') comma = at
    else if (text[at] === '/') comments.push(at)
  }
  return { comma, comments: comments.filter((at) => at > (comma ?? 0)) }
}

function closingBrace(object: Node): number {
  return object.offset + object.length - 1
}

export function membersOf(text: string, object: Node): Member[] {
  const properties = object.children ?? []
  let before = scanGap(text, object.offset + 1, properties[0]?.offset ?? object.offset)
  return properties.map(({ offset, length, children: [key, value] = [] }, at) => {
    const { comments } = before
    const end = offset + length
    before = scanGap(text, end, properties[at + 1]?.offset ?? closingBrace(object))
    return { name: String(key?.value), start: offset, end, value, comma: before.comma, comments }
  })
}

function blanksStart(text: string, end: number): number {
  return text.slice(0, end).trimEnd().length
}

/** The end of a member together with its comma and the blanks after that. */
export function endWithComma(text: string, member: Member): number {
  const blanks = /\s*/y
  blanks.lastIndex = (member.comma ?? member.end - 1) + 1
  blanks.test(text)
  return blanks.lastIndex
}

/** Adds last members, in the file's indentation. `blank` is the inside of an empty object. */
export function appendMember(
  text: string,
  object: Node,
  depth: number,
  ...members: [string, unknown][]
): { text: string; blank: string | null } {
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0].slice(0, 10) ?? '  '
  const newLine = (level: number): string => lineEnding(text) + unit.repeat(level)
  const member = members
    .map(([name, value]) => {
      const body = JSON.stringify(value, null, unit).replaceAll('\n', newLine(depth))
      return `${newLine(depth)}${JSON.stringify(name)}: ${body}`
    })
    .join(',')
  const close = closingBrace(object)
  const at = blanksStart(text, close)
  if (at === object.offset + 1) {
    const blank = text.slice(at, close)
    return { text: splice(text, at, close, member + newLine(depth - 1)), blank }
  }
  const last = membersOf(text, object).at(-1)
  const grown = splice(text, at, at, last?.comma === undefined ? member : `${member},`)
  const needsComma = last && last.comma === undefined
  return { text: needsComma ? splice(grown, last.end, last.end, ',') : grown, blank: null }
}

/** The inverse of `appendMember`, wherever the member has since been moved. */
export function removeMember(
  text: string,
  object: Node,
  name: string,
  blank?: string | null,
): string {
  const members = membersOf(text, object)
  const at = members.findLastIndex((member) => member.name === name)
  const member = members[at]
  if (!member) return text
  if (at < members.length - 1) return splice(text, member.start, endWithComma(text, member))

  const end = member.comma === undefined ? member.end : member.comma + 1
  const close = closingBrace(object)
  const start = blanksStart(text, member.start)
  if (
    typeof blank === 'string' &&
    start === object.offset + 1 &&
    end === blanksStart(text, close)
  ) {
    return splice(text, start, close, blank)
  }
  // A line comment before the member would swallow what follows the member on its line.
  const afterLineComment = text.startsWith('//', member.comments.at(-1) ?? text.length)
  const keepsBreak = afterLineComment && !/^[ \t]*[\r\n]/.test(text.slice(end, close))
  const shrunk = splice(text, keepsBreak ? member.start : start, end)
  const comma = member.comma === undefined ? members[at - 1]?.comma : undefined
  return comma === undefined ? shrunk : splice(shrunk, comma, comma + 1)
}
