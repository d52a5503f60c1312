import type { CatalogEntry } from '../catalog/catalog.ts'
import type { Core } from '../core.ts'

export interface ToolSearch {
  find(tools: readonly CatalogEntry[], query: string, limit: number): Promise<CatalogEntry[]>
}

export function createToolSearch(core: Core): ToolSearch {
  return {
    find: (tools, query, limit) =>
      Promise.resolve(core.catalog.matching(tools, query).slice(0, limit)),
  }
}
