import { isJsonObject, nestsDeeperThan, parseExact, type JsonObject } from '../../../../mcp/json.ts'

/** Above any schema within its limit, and below the 128 at which some JSON parsers give up. */
export const DEFINITION_LEVELS = 120

/** Whether a definition is too deep to be walked by recursion, or written out again. */
export function isOverNested(json: string): boolean {
  return nestsDeeperThan(json, DEFINITION_LEVELS)
}

/** False only when the text cannot hold that key, which saves parsing or walking it. */
export function mentions(json: string, key: string): boolean {
  return json.includes(key) || json.includes('\\u00')
}

/** A fresh copy with every digit kept; empty for an entry that is not a readable object. */
export function readDefinition(json: string): JsonObject {
  const value = isOverNested(json) ? undefined : parseExact(json)
  return isJsonObject(value) ? value : {}
}
