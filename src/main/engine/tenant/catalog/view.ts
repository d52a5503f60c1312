import type { Tool } from '../../../../shared/contract/tools.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Verdict } from '../compatibility/verdict.ts'
import { expiryOf, isFresh, type Observation } from '../sources/freshness.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { Approvals } from './approvals.ts'
import type { CatalogEntry, Catalog } from './catalog.ts'

export interface ToolViewDeps {
  catalog: Catalog
  approvals: Approvals
}

interface ToolFacts {
  source: Pick<SourceRecord, 'id' | 'kind' | 'name'>
  observed: Observation
  nativeName: string
  verdict: Verdict
  modelName: { name: string; note: string | null } | undefined
  description: string | undefined
  awaitingReview: boolean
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
      observed: tool.source.observed ?? { at: 0, toolCount: 0 },
      nativeName: tool.nativeName,
      verdict: tool,
      modelName: catalog.nameOf(tool),
      description: catalog.definitions.description(tool.definitionId),
      awaitingReview: approvals.isAwaiting(tool),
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
