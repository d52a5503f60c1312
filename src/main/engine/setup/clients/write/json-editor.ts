import type { Node } from 'jsonc-parser'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { OWN_ENTRY } from '../known/clients.ts'
import { lineEnding, splice, type Cut, type Editor, type Scaffold } from './editor.ts'
import { appendMember, endWithComma, membersOf, parseObject, removeMember } from './json-members.ts'

function findServers(text: string, root: string): Node | undefined {
  const top = parseObject(text)
  return top && membersOf(text, top).findLast(({ name }) => name === root)?.value
}

function objectIn(node: Node | undefined, what: string): Node {
  if (node?.type === 'object') return node
  throw new ToolwatchError('invalid_input', `${what} is not an object.`)
}

function topOf(text: string): Node {
  return objectIn(parseObject(text), 'Its content')
}

function serversOf(text: string, root: string): Node {
  return objectIn(findServers(text, root), `"${root}"`)
}

export const jsonEditor: Editor = {
  add(original, root, name, entry) {
    const scaffold: Scaffold = {}
    let text = original
    if (!parseObject(text)) {
      const lineBreak = lineEnding(text)
      scaffold.appended = `${/(^|\n)$/.test(text) ? '' : lineBreak}{}${lineBreak}`
      text += scaffold.appended
    }
    let outer: string | null = null
    if (!findServers(text, root)) {
      scaffold.madeRoot = true
      ;({ text, blank: outer } = appendMember(text, topOf(text), 1, [root, {}]))
    }
    const added = appendMember(text, serversOf(text, root), 2, [name, entry])
    return { text: added.text, scaffold: { ...scaffold, blanks: [outer, added.blank] } }
  },

  addMore: (text, root, entries) => ({
    text: appendMember(text, serversOf(text, root), 2, ...entries).text,
    scaffold: { blanks: [null, null] },
  }),

  remove(connected, root, name, { appended, madeRoot, blanks: [outer, inner] = [] }) {
    let text = removeMember(connected, serversOf(connected, root), name, inner)
    const { offset, length } = serversOf(text, root)
    if (madeRoot && /^\{\s*\}$/.test(text.slice(offset, offset + length))) {
      text = removeMember(text, topOf(text), root, outer)
    }
    return appended && text.endsWith(appended) ? text.slice(0, -appended.length) : text
  },

  cut(whole, root, names) {
    const members = membersOf(whole, serversOf(whole, root))
    const cuts: Cut[] = []
    let text = whole
    let next: Pick<Cut, 'next' | 'gap'> = { next: null, gap: members.at(-1)?.comments.length ?? 0 }
    // From the end, so that the places of earlier members stay true.
    for (const member of members.slice(0, -1).toReversed()) {
      if (names.has(member.name)) {
        const end = endWithComma(whole, member)
        cuts.push({ name: member.name, text: whole.slice(member.start, end), ...next })
        text = splice(text, member.start, end)
        next.gap += member.comments.length
      } else next = { next: member.name, gap: member.comments.length }
    }
    return { text, cuts }
  },

  putBack(text, root, cut) {
    const members = membersOf(text, serversOf(text, root))
    const next =
      members.find(({ name }) => name === cut.next) ??
      members.findLast(({ name }) => name === OWN_ENTRY)
    if (!next) throw new Error('Our entry has to be in place while others are put back.')
    const at = next.comments[next.comments.length - cut.gap] ?? next.start
    return splice(text, at, at, cut.text)
  },
}
