import type { Node } from 'jsonc-parser'
import { parseConfig } from '../read/config-text.ts'
import { splice, type EntryEditor } from './editor.ts'
import { membersOf, parseObject, removeMember } from './json-members.ts'

/** Of two members with one name the last counts, as it does for every client. */
function nodeFinder(text: string): (path: string[]) => Node | undefined {
  const top = parseObject(text)
  const members = new Map<Node, Map<unknown, Node | undefined>>()
  function memberOf(node: Node | undefined, name: string): Node | undefined {
    if (node?.type !== 'object') return undefined
    if (!members.has(node)) {
      members.set(
        node,
        new Map(node.children?.map(({ children }) => [children?.[0]?.value, children?.[1]])),
      )
    }
    return members.get(node)?.get(name)
  }
  return (path) => path.reduce(memberOf, top)
}

function withoutMember(objectText: string, name: string): string {
  const object = parseObject(objectText)
  return object ? removeMember(objectText, object, name) : objectText
}

/** The paths are those of one object's members, so only that object is read again for each. */
function withoutMembers(text: string, paths: string[][]): string {
  const object = nodeFinder(text)(paths[0]?.slice(0, -1) ?? [])
  if (!object) return text
  const end = object.offset + object.length
  const names = paths.map((path) => String(path.at(-1)))
  return splice(
    text,
    object.offset,
    end,
    names.reduce(withoutMember, text.slice(object.offset, end)),
  )
}

/** A member that ends where the next can start, laid out like the one at `start`. */
function memberText(entry: string, start: number, name: string, value: unknown): string {
  const newLine = /\r?\n[ \t]*$/.exec(entry.slice(0, start))?.[0]
  if (newLine === undefined) return `${JSON.stringify(name)}: ${JSON.stringify(value)}, `
  const closing = /\r?\n[ \t]*(?=\}$)/.exec(entry)?.[0] ?? newLine
  const body = JSON.stringify(value, null, newLine.slice(closing.length) || '  ')
  return `${JSON.stringify(name)}: ${body.replaceAll('\n', newLine)},${newLine}`
}

export const jsonEntries: EntryEditor = {
  rewrite(original, rewrites) {
    const find = nodeFinder(original)
    const placed = rewrites.flatMap((it) => {
      const node = find(it.path)
      return node ? [{ ...it, start: node.offset, end: node.offset + node.length }] : []
    })
    const removed: string[][] = []
    let text = ''
    let done = 0
    for (const { path, rewrite, start, end } of placed.toSorted((a, b) => a.start - b.start)) {
      const entry = rewrite(original.slice(start, end))
      if (entry === undefined) removed.push(path)
      text += original.slice(done, start) + (entry ?? '{}')
      done = end
    }
    const byHolder = Map.groupBy(removed, (path) => JSON.stringify(path.slice(0, -1)))
    return byHolder.values().reduce(withoutMembers, text + original.slice(done))
  },

  read: (entry) => parseConfig(entry, 'json'),

  replaceFields(entry, _path, goes, fields) {
    const object = parseObject(entry)
    const going = object ? membersOf(entry, object).filter(({ name }) => goes(name)) : []
    const start = going[0]?.start
    if (start === undefined) return entry
    const added = Object.entries(fields).map(([name, value]) =>
      memberText(entry, start, name, value),
    )
    // The new members come first, and of two with one name it is the last that is removed.
    return going.reduce(
      (text, { name }) => withoutMember(text, name),
      splice(entry, start, start, added.join('')),
    )
  },
}
