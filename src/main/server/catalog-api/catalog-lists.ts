import type { CatalogSource } from '../../../shared/contract/sources.ts'
import type { CatalogTool } from '../../../shared/contract/tools.ts'
import type { Instant } from '../../../shared/domain.ts'
import type { Clock } from '../../engine/base/clock.ts'
import { catalogSourceView } from '../../engine/live/source-controls/view.ts'
import type { Agents } from '../../engine/tenant/agents/agents.ts'
import type { Approvals } from '../../engine/tenant/catalog/approvals.ts'
import type { CatalogEntry } from '../../engine/tenant/catalog/catalog.ts'
import { toolView } from '../../engine/tenant/catalog/view.ts'
import { isFresh } from '../../engine/tenant/sources/freshness.ts'
import type { SourceRecord } from '../../engine/tenant/sources/source.ts'
import { lastBuilt, sortedBy, toolIndex, type Keyed, type ToolIndexDeps } from './order.ts'
import type { Filters } from './schemas.ts'

export interface CatalogListDeps extends ToolIndexDeps {
  clock: Clock
  approvals: Approvals
  agents: Agents
}

/** All that a route's filters select, in order. Only the items of one page are shown. */
export interface List<Item, Shown> {
  sorted: readonly Keyed<Item>[]
  show(item: Item): Shown
}

export function shownTool(deps: CatalogListDeps, tool: CatalogEntry, at: Instant): CatalogTool {
  const { reason_details, warnings, name_note, awaiting_review, state, ...fields } = toolView(
    deps,
    tool,
    at,
  )
  return fields
}

export function matchesFreshness(filter: 'active' | 'expired' | 'all', fresh: boolean): boolean {
  return filter === 'all' || fresh === (filter === 'active')
}

function ofKind(deps: CatalogListDeps, kind: string | undefined): SourceRecord[] {
  return deps.sources.all().filter((source) => kind === undefined || source.kind === kind)
}

/** Ordered by id, so that a rename moves nothing. */
export function sourceList(
  deps: CatalogListDeps,
  filters: Filters<'listToolSources'>,
): List<SourceRecord, CatalogSource> {
  const now = deps.clock.now()
  return {
    sorted: sortedBy(ofKind(deps, filters.source_kind), (source) => [source.id]),
    show: (source) => catalogSourceView(deps.agents, source, now),
  }
}

export function toolLists(
  deps: CatalogListDeps,
): (filters: Filters<'listTools'>) => List<CatalogEntry, CatalogTool> {
  const index = toolIndex(deps, (tool) => [tool.source.id, tool.nativeName])
  const cached = lastBuilt<Keyed<CatalogEntry>[]>()
  return ({ source_kind, source_id, freshness }) => {
    const now = deps.clock.now()
    const all = index()
    const chosen = new Set(
      ofKind(deps, source_kind).filter(
        ({ id, observed }) =>
          id === (source_id ?? id) && matchesFreshness(freshness, isFresh(now, observed)),
      ),
    )
    return {
      sorted: cached([all, ...chosen], () => all.filter(({ item }) => chosen.has(item.source))),
      show: (tool) => shownTool(deps, tool, now),
    }
  }
}
