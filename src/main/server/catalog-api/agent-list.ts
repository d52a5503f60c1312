import type { Database } from 'better-sqlite3'
import type { CatalogTool } from '../../../shared/contract/tools.ts'
import type { Instant } from '../../../shared/domain.ts'
import { DAY } from '../../../shared/time.ts'
import type { Events } from '../../engine/base/events.ts'
import type { AgentRecord } from '../../engine/tenant/agents/rows.ts'
import type { CatalogEntry } from '../../engine/tenant/catalog/catalog.ts'
import type { Offers } from '../../engine/tenant/offers/offers.ts'
import type { Rules } from '../../engine/tenant/rules/rules.ts'
import { lastSuccessBy } from '../../engine/tenant/sources/check-log.ts'
import { expiryOf, isFresh } from '../../engine/tenant/sources/freshness.ts'
import type { SourceRecord } from '../../engine/tenant/sources/source.ts'
import { matchesFreshness, shownTool, type List, type CatalogListDeps } from './catalog-lists.ts'
import { lastBuilt, toolIndex, type Keyed } from './order.ts'
import type { Filters } from './schemas.ts'

export interface AgentListDeps extends CatalogListDeps {
  db: Database
  events: Events
  offers: Offers
  rules: Rules
}

type AgentFilters = Filters<'listAgentTools'>

/** The two parts of the list, as the first member of a sort key. */
const [OFFERED, OTHER] = ['0', '1']

/** A Check made since the first page must not read as one from the future, which is expired. */
function judgedAt(deps: AgentListDeps, { observed }: SourceRecord, pinned: Instant): Instant {
  return Math.max(pinned, Math.min(observed?.at ?? pinned, deps.clock.now()))
}

function isListed(source: SourceRecord, filters: AgentFilters, at: Instant): boolean {
  const { observed } = source
  if (!observed || !matchesFreshness(filters.freshness, isFresh(at, observed))) return false
  return at - expiryOf(observed) <= filters.expired_within_days * DAY
}

/** A Source that recovers meanwhile stays in the second part; in the first it could be skipped. */
function wasFresh(deps: AgentListDeps, source: SourceRecord, pinned: Instant): boolean {
  const { observed } = source
  const then =
    observed && observed.at > pinned ? lastSuccessBy(deps.db, source.id, pinned) : observed
  return isFresh(pinned, then)
}

function arrange(
  deps: AgentListDeps,
  index: Keyed<CatalogEntry>[],
  agent: AgentRecord,
  filters: AgentFilters,
  pinned: Instant,
): Keyed<CatalogEntry>[] {
  const listed = new Map<SourceRecord, { at: Instant; wasFresh: boolean }>()
  for (const source of deps.offers.sourcesOf(agent)) {
    const at = judgedAt(deps, source, pinned)
    if (isListed(source, filters, at))
      listed.set(source, { at, wasFresh: wasFresh(deps, source, pinned) })
  }
  const offered: Keyed<CatalogEntry>[] = []
  const others: Keyed<CatalogEntry>[] = []
  for (const { key, item } of index) {
    const state = listed.get(item.source)
    if (!state || item.reasons.length > 0) continue
    if (deps.rules.denyingOutright(agent.id, item).length > 0) continue
    const isOffered = state.wasFresh && !deps.offers.withheldBecause(agent, item, state.at)
    if (isOffered) offered.push({ key: [OFFERED, ...key], item })
    else others.push({ key: [OTHER, ...key], item })
  }
  return offered.concat(others)
}

/** An Agent's compatible Tools that no rule denies outright, with freshness judged against `pinned`. */
export function agentLists(
  deps: AgentListDeps,
): (agent: AgentRecord, filters: AgentFilters, pinned: Instant) => List<CatalogEntry, CatalogTool> {
  const indexes = {
    native: toolIndex(deps, (tool) => [tool.nativeName, tool.source.id]),
    model: toolIndex(deps, (tool) => [deps.catalog.nameOf(tool)?.name ?? '']),
  }
  const cached = lastBuilt<Keyed<CatalogEntry>[]>()
  return (agent, filters, pinned) => ({
    sorted: cached(
      [
        deps.events.revision,
        agent,
        pinned,
        filters.order_by_name,
        filters.freshness,
        filters.expired_within_days,
      ],
      () => arrange(deps, indexes[filters.order_by_name](), agent, filters, pinned),
    ),
    show: (tool) => shownTool(deps, tool, judgedAt(deps, tool.source, pinned)),
  })
}
