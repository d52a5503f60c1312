import { stringify } from 'smol-toml'
import { isJsonObject, objectOf, type JsonObject } from '../../../../../mcp/json.ts'
import { parseConfig, valueAt } from '../read/config-text.ts'
import { lineEnding, type EntryEditor } from './editor.ts'
import { exactPath, statementsOf, textOf, type Block } from './toml-blocks.ts'

function keyText(path: string[]): string {
  return path.map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join('.')
}

/** On one line. The library would give a table a header of its own. */
function valueText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(valueText).join(', ')}]`
  if (!isJsonObject(value) || value instanceof Date) return stringify({ v: value }).slice(4).trim()
  const pairs = Object.entries(value).map(([key, it]) => `${keyText([key])} = ${valueText(it)}`)
  return pairs.length === 0 ? '{}' : `{ ${pairs.join(', ')} }`
}

/** The table that an entry's text starts in: none, if it spells out its whole path. */
function tableAround(entry: string, [root = '', name]: string[]): string {
  const [first, second] = statementsOf(entry)[0]?.path ?? []
  return first === root && second === name ? '' : `[${keyText([root])}]\n`
}

function read(entry: string, path: string[]): unknown {
  return valueAt(parseConfig(tableAround(entry, path) + entry, 'toml'), path)
}

/** The comment at the end of a statement's line, with the line's end. */
function tailOf({ text }: Block): string {
  const start = text
    .matchAll(/[ \t]*#/g)
    .map(({ index }) => index)
    .find((at) => statementsOf(text.slice(0, at)).length > 1)
  return start === undefined ? (/\r?\n$/.exec(text)?.[0] ?? '') : text.slice(start)
}

function keyLines(table: string[], path: string[], fields: JsonObject): string[] {
  return Object.entries(fields).map(
    ([key, it]) => `${keyText([...path.slice(table.length), key])} = ${valueText(it)}`,
  )
}

export const tomlEntries: EntryEditor = {
  rewrite(text, rewrites) {
    const blocks = statementsOf(text)
    const byEntry = Map.groupBy(blocks, ({ path }) => JSON.stringify(path.slice(0, 2)))
    for (const { path, rewrite } of rewrites) {
      const [first, ...others] = byEntry.get(JSON.stringify(path)) ?? []
      if (!first) continue
      // Tables of one entry that stand apart are brought together.
      const entry = first.text + textOf(others)
      const next = rewrite(entry) ?? ''
      // The file's last line may have no end, but no other may lack one.
      const isLast = first === blocks.at(-2 - others.length) && blocks.at(-1)?.lead.length === 0
      first.text = /(^|\n)$/.test(next) || isLast ? next : next + lineEnding(text)
      for (const other of others) Object.assign(other, { lead: [], text: '' })
    }
    return textOf(blocks)
  },

  read,

  replaceFields(entry, path, goes, fields) {
    const around = tableAround(entry, path)
    const blocks = statementsOf(around + entry)
    const inline = blocks.find((it) => it.table && exactPath(it).length === path.length)
    if (inline) {
      const kept = Object.entries(objectOf(read(entry, path))).filter(([key]) => !goes(key))
      const value = valueText({ ...fields, ...Object.fromEntries(kept) })
      return `${keyText(path.slice(inline.table?.length))} = ${value}${tailOf(inline)}`
    }
    const going = blocks.filter((it) => it.path.length > 2 && goes(String(it.path[2])))
    const first = going.find(({ table }) => table && table.length <= path.length)
    const lastKept = blocks.findLastIndex((it) => it.text && (it === first || !going.includes(it)))
    // Comments after the entry's last statement would no longer be a part of its text.
    let trailing = ''
    for (const block of going.filter((it) => it !== first)) {
      const comments = [...block.lead, tailOf(block).trimStart()].filter((it) => it.includes('#'))
      const lines = comments.map((line) => line.trimEnd() + lineEnding(entry))
      const isTrailing = blocks.indexOf(block) > lastKept
      if (isTrailing) trailing += lines.join('')
      Object.assign(block, { lead: isTrailing ? [] : lines, text: '' })
    }
    if (first) {
      const lines = keyLines(first.table ?? [], path, fields)
      const last = `${trailing}${lines.pop()}${tailOf(first)}`
      first.text = [...lines, last].join(lineEnding(entry))
    }
    return textOf(blocks).slice(around.length)
  },
}
