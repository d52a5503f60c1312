import { mapInSlices, turns } from '../../base/pacing.ts'
import type { CatalogEntry, Catalog } from '../catalog/catalog.ts'
import { createTextIndex, type TextIndex } from './text-index.ts'

export interface ToolSearch {
  /** Those of `tools` that match the words best, the best first. */
  find(tools: readonly CatalogEntry[], query: string, limit: number): Promise<CatalogEntry[]>
}

/** One index serves all Agents. It is made on the first search, and holds only what was searched. */
export function createToolSearch(catalog: Catalog): ToolSearch {
  let index: TextIndex | undefined
  let lastId = 0
  const inTurn = turns()
  const rows = new Map<string, { id: number; tool: CatalogEntry }>()
  const ids = new WeakMap<CatalogEntry, number>()

  function keyOf({ source, definitionId }: CatalogEntry): string {
    return `${source.id} ${source.name} ${catalog.definitions.hash(definitionId)}`
  }

  /** A new catalog version brings new entries, most of them for Tools that are indexed already. */
  function include(into: TextIndex, tool: CatalogEntry): void {
    const key = keyOf(tool)
    const id = rows.get(key)?.id ?? ++lastId
    if (!rows.has(key)) {
      const json = catalog.definitions.json(tool.definitionId)
      into.add(id, { sourceName: tool.source.name, nativeName: tool.nativeName, json })
    }
    rows.set(key, { id, tool })
    ids.set(tool, id)
  }

  async function dropOutdated(from: TextIndex, wanted: readonly CatalogEntry[]): Promise<void> {
    const kept = new Set(wanted.map((tool) => ids.get(tool)))
    await mapInSlices(rows, ([key, { id, tool }]) => {
      if (kept.has(id) || catalog.toolsOf(tool.source).get(tool.nativeName) === tool) return
      from.remove(id)
      rows.delete(key)
      ids.delete(tool)
    })
  }

  async function search(
    tools: readonly CatalogEntry[],
    query: string,
    limit: number,
  ): Promise<CatalogEntry[]> {
    const ready = (index ??= createTextIndex())
    const missing = tools.filter((tool) => !ids.has(tool))
    await mapInSlices(missing, (tool) => include(ready, tool))
    if (missing.length > 0) await dropOutdated(ready, tools)
    const scores = await ready.scores(query)
    const wanted = query.trim()
    const named = catalog.byModelName(wanted)
    const scoreOf = (tool: CatalogEntry): number =>
      tool === named || tool.nativeName === wanted
        ? Number.MAX_VALUE
        : (scores.get(ids.get(tool) ?? 0) ?? 0)
    return tools
      .map((tool) => ({ tool, score: scoreOf(tool) }))
      .filter(({ score }) => score > 0)
      .toSorted((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ tool }) => tool)
  }

  return {
    // One at a time: a search yields to the event loop, and the next may change the index.
    find: (tools, query, limit) => inTurn(() => search(tools, query, limit)),
  }
}
