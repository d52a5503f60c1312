import { isJsonObject, type JsonObject } from '../../../mcp/json.ts'
import { DEFAULT_MATCHES, MOST_MATCHES } from '../../engine/tenant/tool-search/mode-tools.ts'

export function readFind({
  query,
  limit,
}: JsonObject): { query: string; limit: number } | undefined {
  if (typeof query !== 'string') return undefined
  const wanted = typeof limit === 'number' ? Math.trunc(limit) : DEFAULT_MATCHES
  return { query, limit: Math.min(Math.max(wanted, 1), MOST_MATCHES) }
}

export function readCall({
  name,
  arguments: values = {},
}: JsonObject): { name: string; values: JsonObject } | undefined {
  return typeof name === 'string' && isJsonObject(values) ? { name, values } : undefined
}
