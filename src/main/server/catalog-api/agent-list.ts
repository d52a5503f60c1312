import type { CatalogTool } from '../../../shared/contract/tools.ts'
import type { Instant } from '../../../shared/domain.ts'
import { DAY } from '../../../shared/time.ts'
import { lastSuccessBy } from '../../engine/access/past-checks.ts'
import type { AgentRecord } from '../../engine/agents/rows.ts'
import type { CatalogEntry } from '../../engine/catalog/catalog.ts'
import { expiryOf, isFresh } from '../../engine/checks/freshness.ts'
import type { Core } from '../../engine/core.ts'
import type { SourceRecord } from '../../engine/sources/source.ts'
import { matchesFreshness, shownTool, type List } from './catalog-lists.ts'
import { lastBuilt, toolIndex, type Keyed } from './order.ts'
import type { Filters } from './schemas.ts'

type AgentFilters = Filters<'listAgentTools'>

/** The two parts of the list, as the first member of a sort key. */
const [OFFERED, OTHER] = ['0', '1']

/** A Check made since the first page must not read as one from the future, which is expired. */
function judgedAt(core: Core, { observed }: SourceRecord, pinned: Instant): Instant {
  return Math.max(pinned, Math.min(observed?.at ?? pinned, core.clock.now()))
}

function isListed(source: SourceRecord, filters: AgentFilters, at: Instant): boolean {
  const { observed } = source
  if (!observed || !matchesFreshness(filters.freshness, isFresh(at, observed))) return false
  return at - expiryOf(observed) <= filters.expired_within_days * DAY
}

/** A Source that recovers meanwhile stays in the second part; in the first it could be skipped. */
function wasFresh(core: Core, source: SourceRecord, pinned: Instant): boolean {
  const { observed } = source
  const then =
    observed && observed.at > pinned ? lastSuccessBy(core.db, source.id, pinned) : observed
  return isFresh(pinned, then)
}

function arrange(
  core: Core,
  index: Keyed<CatalogEntry>[],
  agent: AgentRecord,
  filters: AgentFilters,
  pinned: Instant,
): Keyed<CatalogEntry>[] {
  const listed = new Map<SourceRecord, { at: Instant; wasFresh: boolean }>()
  for (const source of core.offers.sourcesOf(agent)) {
    const at = judgedAt(core, source, pinned)
    if (isListed(source, filters, at))
      listed.set(source, { at, wasFresh: wasFresh(core, source, pinned) })
  }
  const offered: Keyed<CatalogEntry>[] = []
  const others: Keyed<CatalogEntry>[] = []
  for (const { key, item } of index) {
    const state = listed.get(item.source)
    if (!state || item.reasons.length > 0) continue
    const isOffered = state.wasFresh && !core.offers.withheldBecause(agent, item, state.at)
    if (isOffered) offered.push({ key: [OFFERED, ...key], item })
    else others.push({ key: [OTHER, ...key], item })
  }
  return offered.concat(others)
}

/** An Agent's compatible Tools, with freshness judged against `pinned`. */
export function agentLists(
  core: Core,
): (agent: AgentRecord, filters: AgentFilters, pinned: Instant) => List<CatalogEntry, CatalogTool> {
  const indexes = {
    native: toolIndex(core, (tool) => [tool.nativeName, tool.source.id]),
    model: toolIndex(core, (tool) => [core.catalog.nameOf(tool)?.name ?? '']),
  }
  const cached = lastBuilt<Keyed<CatalogEntry>[]>()
  return (agent, filters, pinned) => ({
    sorted: cached(
      [
        core.events.revision,
        agent,
        pinned,
        filters.order_by_name,
        filters.freshness,
        filters.expired_within_days,
      ],
      () => arrange(core, indexes[filters.order_by_name](), agent, filters, pinned),
    ),
    show: (tool) => shownTool(core, tool, judgedAt(core, tool.source, pinned)),
  })
}
