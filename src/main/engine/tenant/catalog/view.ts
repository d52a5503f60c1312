import type { Tool } from '../../../../shared/contract/tools.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { type Policy, policyOf } from '../../../../shared/explanations.ts'
import { timestamp } from '../../../../shared/time.ts'
import { obstacleTo, type ToolState } from '../../../../shared/tool-states.ts'
import type { Verdict } from '../compatibility/verdict.ts'
import { expiryOf, isFresh, type Observation } from '../sources/freshness.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { Approvals } from './approvals.ts'
import type { CatalogEntry, Catalog } from './catalog.ts'
import type { CatalogItem } from './items.ts'

export interface ToolViewDeps {
  catalog: Catalog
  approvals: Approvals
}

interface StateFacts {
  policy: Policy
  observed: Observation
  verdict: Verdict
  awaitingReview: boolean
}

interface ToolFacts extends StateFacts {
  source: Pick<SourceRecord, 'id' | 'kind' | 'name'>
  nativeName: string
  modelName: { name: string; note: string | null } | undefined
  description: string | undefined
}

function stateFrom(facts: StateFacts, now: Instant): ToolState {
  if (obstacleTo(facts.verdict, true)) return 'incompatible'
  if (facts.policy !== 'allowing') return facts.policy
  if (!isFresh(now, facts.observed)) return 'expired'
  if (facts.awaitingReview) return 'awaiting_review'
  return obstacleTo(facts.verdict, false) ? 'source_only' : 'active'
}

function stateFacts(approvals: Approvals, tool: CatalogEntry | CatalogItem): StateFacts {
  const { status, options, observed = { at: 0, toolCount: 0 } } = tool.source
  const { enabled, calls_allowed } = options
  return {
    policy: policyOf({ deleted: status !== 'live', enabled, calls_allowed }),
    observed,
    verdict: 'reasons' in tool ? tool : { reasons: [], warnings: [] },
    awaitingReview: approvals.isAwaiting(tool),
  }
}

export function toolState(
  approvals: Approvals,
  tool: CatalogEntry | CatalogItem,
  now: Instant,
): ToolState {
  return stateFrom(stateFacts(approvals, tool), now)
}

const TIMES = new WeakMap<Observation, [observedAt: string, expiresAt: string]>()

/** Written once for all the Tools of a catalog: it takes longer than the rest of a Tool's view. */
function timesOf(observed: Observation): [observedAt: string, expiresAt: string] {
  let times = TIMES.get(observed)
  if (!times) TIMES.set(observed, (times = [timestamp(observed.at), timestamp(expiryOf(observed))]))
  return times
}

export function describeTool(facts: ToolFacts, now: Instant): Tool {
  const { source, observed, verdict, modelName, description } = facts
  const [observedAt, expiresAt] = timesOf(observed)
  return {
    source_kind: source.kind,
    source_id: source.id,
    source_name: source.name,
    native_tool_name: facts.nativeName,
    model_tool_name: modelName?.name ?? null,
    ...(description !== undefined && { description }),
    reasons: [...new Set(verdict.reasons.map(({ code }) => code))],
    freshness: isFresh(now, observed) ? 'active' : 'expired',
    last_observed_at: observedAt,
    expires_at: expiresAt,
    reason_details: [...verdict.reasons],
    warnings: [...verdict.warnings],
    name_note: modelName?.note ?? null,
    awaiting_review: facts.awaitingReview,
    state: stateFrom(facts, now),
  }
}

export function toolView(
  { approvals, catalog }: ToolViewDeps,
  tool: CatalogEntry,
  now: Instant,
): Tool {
  return describeTool(
    {
      source: tool.source,
      nativeName: tool.nativeName,
      modelName: catalog.nameOf(tool),
      description: catalog.definitions.description(tool.definitionId),
      ...stateFacts(approvals, tool),
    },
    now,
  )
}

export function pageOf<Item>(
  items: readonly Item[],
  { offset, limit }: { offset: number; limit?: number | undefined },
): Item[] {
  return items.slice(offset, limit === undefined ? undefined : offset + limit)
}
