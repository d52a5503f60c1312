import { parse } from 'smol-toml'
import { isJsonObject } from '../../../../../mcp/json.ts'

/** A key with its value, or a table's header; a server's table also holds its keys. */
export interface Block {
  /** The comment and blank lines before it. */
  lead: string[]
  text: string
  path: string[]
  /** The table that a key is in; undefined for a header. */
  table?: string[]
}

function pathOf(statement: string): string[] | undefined {
  try {
    const path: string[] = []
    let value: unknown = parse(statement, { integersAsBigInt: 'asNeeded' })
    while (isJsonObject(value) && Object.keys(value).length === 1) {
      path.push(...Object.keys(value))
      value = Object.values(value)[0]
    }
    return path
  } catch {
    return undefined
  }
}

/** A key's own path. That of its whole statement would run on into an inline table. */
function keyOf(statement: string): string[] {
  const paths = statement
    .matchAll(/=/g)
    .map(({ index }) => pathOf(`${statement.slice(0, index)}=0`))
  return paths.find((path) => path !== undefined) ?? []
}

/**
 * Each key and each header as a block. The parser keeps no positions, so lines are joined until it
 * accepts them as one statement. The last block holds only the file's closing comments.
 */
export function statementsOf(text: string): Block[] {
  const blocks: Block[] = []
  let table: string[] = []
  let lead: string[] = []
  let pending = ''
  for (const line of text.split(/(?<=\n)/)) {
    if (pending === '' && /^\s*(#|$)/.test(line)) {
      lead.push(line)
      continue
    }
    const mayEnd = pending === '' || /[\]}]|'''|"""/.test(line)
    pending += line
    const path = mayEnd ? pathOf(pending) : undefined
    if (!path) continue
    if (pending.trimStart().startsWith('[')) {
      table = path
      blocks.push({ lead, text: pending, path })
    } else blocks.push({ lead, text: pending, path: [...table, ...path], table })
    lead = []
    pending = ''
  }
  return [...blocks, { lead, text: pending, path: [] }]
}

/** The path that a statement's key or header spells out. */
export function exactPath({ text, path, table }: Block): string[] {
  return table ? [...table, ...keyOf(text)] : path
}

/** The statements, with the keys of each server's table joined to its header. */
export function blocksOf(text: string, root: string): Block[] {
  const blocks: Block[] = []
  for (const block of statementsOf(text)) {
    const open = blocks.at(-1)
    if (open && block.table?.[0] === root && block.table.length > 1) open.text += textOf([block])
    else blocks.push(block)
  }
  return blocks
}

export function textOf(blocks: Block[]): string {
  return blocks.map(({ lead, text }) => lead.join('') + text).join('')
}
