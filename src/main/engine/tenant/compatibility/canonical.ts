import { isJsonObject } from '../../../../shared/json.ts'

function sortKeys(_key: string, value: unknown): unknown {
  if (!isJsonObject(value)) return value
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
}

/** The same text for the same value, whatever the order of its keys. */
export function canonicalJson(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value, sortKeys) : JSON.stringify(value)
}
