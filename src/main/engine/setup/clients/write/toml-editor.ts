import { stringify } from 'smol-toml'
import { OWN_ENTRY } from '../known/clients.ts'
import { lineEnding, splice, type Cut, type Editor } from './editor.ts'
import { blocksOf, textOf, type Block } from './toml-blocks.ts'

function serverOf({ path }: Block, root: string): string | undefined {
  return path[0] === root ? path[1] : undefined
}

/** An older entry of the same name may stand before ours. */
function ownStart(blocks: Block[], root: string, name = OWN_ENTRY): number {
  const isOwn = (block: Block): boolean => serverOf(block, root) === name
  const header = blocks.findLastIndex((block) => isOwn(block) && block.path.length === 2)
  return header === -1 ? blocks.findIndex(isOwn) : header
}

/** A block leaves with the blank lines after it. The comments before it stay. */
function cutBlocks(
  whole: string,
  root: string,
  leaves: (name: string, beforeOwn: boolean) => boolean,
  ownName = OWN_ENTRY,
): { text: string; cuts: Cut[] } {
  const blocks = blocksOf(whole, root)
  const own = ownStart(blocks, root, ownName)
  const kept: Block[] = []
  const cuts: Cut[] = []
  for (const [at, block] of [...blocks.entries()].toReversed()) {
    const name = serverOf(block, root)
    const next = kept.at(-1)
    if (name === undefined || !next || !leaves(name, at < own)) {
      kept.push(block)
      continue
    }
    const comment = next.lead.findIndex((line) => line.trim() !== '')
    const blanks = next.lead.splice(0, comment === -1 ? next.lead.length : comment)
    cuts.push({
      name,
      text: block.text + blanks.join(''),
      next: next === blocks[own] ? null : JSON.stringify(next.path),
      gap: next.lead.length,
    })
    next.lead.unshift(...block.lead)
  }
  return { text: textOf(kept.toReversed()), cuts }
}

/** The index of the block to go before. A table fits before any header; a key, only in its table. */
function placeFor(cut: Cut, blocks: Block[], root: string): number {
  const own = ownStart(blocks, root)
  const wanted =
    cut.next === null ? own : blocks.findIndex(({ path }) => JSON.stringify(path) === cut.next)
  const [first] = blocksOf(cut.text, root)
  if (!first?.table) return wanted !== -1 && !blocks[wanted]?.table ? wanted : own
  const table = first.path[0] === cut.name ? root : ''
  const before = blocks[wanted - 1]
  if (wanted !== -1 && String(before?.table ?? before?.path ?? '') === table) return wanted
  return table === '' ? 0 : blocks.findIndex(({ path }) => String(path) === root) + 1
}

export const tomlEditor: Editor = {
  add(text, root, name, entry) {
    const lineBreak = lineEnding(text)
    const appended = text === '' ? '' : lineBreak.repeat(text.endsWith('\n') ? 1 : 2)
    const tables = stringify({ [root]: { [name]: entry } }).replaceAll('\n', lineBreak)
    return { text: text + appended + tables, scaffold: { appended } }
  },

  addMore: (text, root, entries) =>
    entries.reduce<ReturnType<Editor['add']>>(
      (grown, [name, entry]) => tomlEditor.add(grown.text, root, name, entry),
      { text, scaffold: {} },
    ),

  remove(connected, root, name, { appended = '' }) {
    const { text } = cutBlocks(connected, root, (it, before) => it === name && !before, name)
    const stillThere = appended !== '' && /\n\r?\n$/.test(text) && text.endsWith(appended)
    return stillThere ? text.slice(0, -appended.length) : text
  },

  cut: (text, root, names) => cutBlocks(text, root, (name, before) => before && names.has(name)),

  putBack(text, root, cut) {
    const blocks = blocksOf(text, root)
    const place = placeFor(cut, blocks, root)
    const lead = blocks[place]?.lead ?? []
    const ahead = lead.slice(0, Math.max(lead.length - cut.gap, 0)).join('')
    const at = textOf(blocks.slice(0, place)).length + ahead.length
    return splice(text, at, at, cut.text)
  },
}
