import type { CatalogSource } from '../../../shared/contract/sources.ts'
import type { CatalogTool } from '../../../shared/contract/tools.ts'
import type { Instant } from '../../../shared/domain.ts'
import type { CatalogEntry } from '../../engine/catalog/catalog.ts'
import { toolView } from '../../engine/catalog/view.ts'
import { isFresh } from '../../engine/checks/freshness.ts'
import type { Core } from '../../engine/core.ts'
import type { SourceRecord } from '../../engine/sources/source.ts'
import { catalogSourceView } from '../../engine/sources/view.ts'
import { lastBuilt, sortedBy, toolIndex, type Keyed } from './order.ts'
import type { Filters } from './schemas.ts'

/** All that a route's filters select, in order. Only the items of one page are shown. */
export interface List<Item, Shown> {
  sorted: readonly Keyed<Item>[]
  show(item: Item): Shown
}

export function shownTool(core: Core, tool: CatalogEntry, at: Instant): CatalogTool {
  const { reason_details, warnings, name_note, awaiting_review, ...fields } = toolView(
    core,
    tool,
    at,
  )
  return fields
}

export function matchesFreshness(filter: 'active' | 'expired' | 'all', fresh: boolean): boolean {
  return filter === 'all' || fresh === (filter === 'active')
}

function ofKind(core: Core, kind: string | undefined): SourceRecord[] {
  return core.sources.all().filter((source) => kind === undefined || source.kind === kind)
}

/** Ordered by id, so that a rename moves nothing. */
export function sourceList(
  core: Core,
  filters: Filters<'listToolSources'>,
): List<SourceRecord, CatalogSource> {
  const now = core.clock.now()
  return {
    sorted: sortedBy(ofKind(core, filters.source_kind), (source) => [source.id]),
    show: (source) => catalogSourceView(core, source, now),
  }
}

export function toolLists(
  core: Core,
): (filters: Filters<'listTools'>) => List<CatalogEntry, CatalogTool> {
  const index = toolIndex(core, (tool) => [tool.source.id, tool.nativeName])
  const cached = lastBuilt<Keyed<CatalogEntry>[]>()
  return ({ source_kind, source_id, freshness }) => {
    const now = core.clock.now()
    const all = index()
    const chosen = new Set(
      ofKind(core, source_kind).filter(
        ({ id, observed }) =>
          id === (source_id ?? id) && matchesFreshness(freshness, isFresh(now, observed)),
      ),
    )
    return {
      sorted: cached([all, ...chosen], () => all.filter(({ item }) => chosen.has(item.source))),
      show: (tool) => shownTool(core, tool, now),
    }
  }
}
