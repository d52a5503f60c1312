import { isJsonObject, parseExact } from '../../../../mcp/json.ts'
import type { DefinitionType } from '../../../../shared/catalog-items.ts'
import { revealed } from '../../../../shared/invisible.ts'
import { isOverNested } from '../../tenant/compatibility/definition.ts'

/** What a reader looks for first. The other keys follow by alphabet. */
const LEADING = [
  'name',
  'title',
  'uriTemplate',
  'type',
  'description',
  'inputSchema',
  'outputSchema',
]

function rankOf(key: string): number {
  return LEADING.includes(key) ? LEADING.indexOf(key) : LEADING.length
}

function inReadingOrder(_key: string, value: unknown): unknown {
  if (!isJsonObject(value)) return value
  const entries = Object.entries(value)
  return Object.fromEntries(
    entries.toSorted(([a], [b]) => rankOf(a) - rankOf(b) || (a < b ? -1 : 1)),
  )
}

/** Indented JSON whose lines differ only where the values do. */
export function comparableJson(value: unknown): string {
  return JSON.stringify(value, inReadingOrder, 2)
}

/** One side of a diff; null for what is not there. Instructions are shown as their text. */
export function shownDefinition(type: DefinitionType, json: string | undefined): string | null {
  if (json === undefined) return null
  if (isOverNested(json)) return revealed(json)
  const value = parseExact(json)
  return revealed(type === 'instructions' ? String(value) : comparableJson(value))
}
