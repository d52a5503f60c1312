import type { Database } from 'better-sqlite3'
import { INSTRUCTIONS, ITEM_TYPES, type ItemType } from '../../../../shared/catalog-items.ts'
import { readDefinition } from '../compatibility/definition.ts'
import type { SourceRecord } from '../sources/source.ts'
import { storedBytes } from './history-size.ts'
import type { ToolRow } from './versions.ts'

/** Instructions, a prompt or a resource template, as a server gave it. */
export interface ListedItem {
  name: string
  /** For instructions, a JSON string. */
  json: string
  /** For instructions, their text. */
  description: string | undefined
}

/** Retained instructions, or a retained prompt or template. Like a Tool's entry, it never changes. */
export interface CatalogItem extends Omit<ListedItem, 'name'> {
  type: ItemType
  source: SourceRecord
  nativeName: string
  definitionId: number
}

/** A type is absent when it could not be read, or has not been yet. */
export type ByItemType<Entry> = Partial<Record<ItemType, readonly Entry[]>>

export const NO_ITEMS: ByItemType<never> = { instructions: [], prompt: [], template: [] }

/** The types that are present, each with its entries. */
export function typesIn<Entry>(lists: ByItemType<Entry>): [ItemType, readonly Entry[]][] {
  return ITEM_TYPES.flatMap((type) => (lists[type] ? [[type, lists[type]] as const] : []))
}

export function listedInstructions(text: unknown): ListedItem[] {
  if (typeof text !== 'string' || text.trim() === '') return []
  return [{ name: INSTRUCTIONS, json: JSON.stringify(text), description: text }]
}

/** The first entry of each name. A template's `name` need not be unique, so it goes by its URI. */
export function listedEntries(type: 'prompt' | 'template', jsons: readonly string[]): ListedItem[] {
  const items = new Map<string, ListedItem>()
  for (const json of jsons) {
    const { [type === 'prompt' ? 'name' : 'uriTemplate']: name, description } = readDefinition(json)
    if (typeof name !== 'string' || items.has(name)) continue
    const text = typeof description === 'string' ? description : undefined
    items.set(name, { name, json, description: text })
  }
  return [...items.values()]
}

export function readItemRows(db: Database, versionId: number): ByItemType<ToolRow> {
  const unread = db.prepare('SELECT type FROM unread_items WHERE version_id = ?').pluck()
  const rows = db
    .prepare<[number, string], ToolRow>(
      `SELECT native_name, definition_id, NULL FROM catalog_items
       WHERE version_id = ? AND type = ? ORDER BY id`,
    )
    .raw()
  const unknown = unread.all(versionId)
  const known = ITEM_TYPES.filter((type) => !unknown.includes(type))
  return Object.fromEntries(known.map((type) => [type, rows.all(versionId, type)]))
}

/** Gives about how many bytes the rows take. */
export function writeItemRows(db: Database, versionId: number, lists: ByItemType<ToolRow>): number {
  db.prepare('DELETE FROM catalog_items WHERE version_id = ?').run(versionId)
  db.prepare('DELETE FROM unread_items WHERE version_id = ?').run(versionId)
  const insert = db.prepare('INSERT INTO catalog_items VALUES (NULL, ?, ?, ?, ?)')
  let bytes = 0
  for (const type of ITEM_TYPES) {
    if (!lists[type]) db.prepare('INSERT INTO unread_items VALUES (?, ?)').run(versionId, type)
    for (const [name, definitionId] of lists[type] ?? []) {
      insert.run(versionId, type, name, definitionId)
      bytes += storedBytes('item', Buffer.byteLength(name))
    }
  }
  return bytes
}

/** Whatever their order. */
export function areSameRows(a: readonly ToolRow[], b: readonly ToolRow[]): boolean {
  const ids = new Map(a.map(([name, id]) => [name, id]))
  return a.length === b.length && b.every(([name, id]) => ids.get(name) === id)
}

/** Whether a type that both know differs. One that is read for the first time is no change. */
export function itemsDiffer(before: ByItemType<ToolRow>, after: ByItemType<ToolRow>): boolean {
  return typesIn(after).some(([type, rows]) => !areSameRows(before[type] ?? rows, rows))
}
