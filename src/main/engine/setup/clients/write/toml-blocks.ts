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

/**
 * The parser keeps no positions, so lines are joined until it accepts them as one statement.
 * The last block holds only the file's closing comments.
 */
export function blocksOf(text: string, root: string): Block[] {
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
    const open = blocks.at(-1)
    if (pending.trimStart().startsWith('[')) {
      table = path
      blocks.push({ lead, text: pending, path })
    } else if (open && table[0] === root && table.length > 1) open.text += lead.join('') + pending
    else blocks.push({ lead, text: pending, path: [...table, ...path], table })
    lead = []
    pending = ''
  }
  return [...blocks, { lead, text: pending, path: [] }]
}

export function textOf(blocks: Block[]): string {
  return blocks.map(({ lead, text }) => lead.join('') + text).join('')
}
