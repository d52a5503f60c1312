import type { CatalogSource, Source } from '../../../shared/contract/sources.ts'
import type { Instant } from '../../../shared/domain.ts'
import { timestamp, timestampOrNull } from '../../../shared/time.ts'
import { expiryOf, freshnessAt } from '../checks/freshness.ts'
import type { Core } from '../core.ts'
import type { SourceRecord } from './source.ts'

export function catalogSourceView(core: Core, source: SourceRecord, now: Instant): CatalogSource {
  const { observed } = source
  return {
    source_kind: source.kind,
    source_id: source.id,
    source_name: source.name,
    freshness: freshnessAt(now, observed),
    last_observed_at: timestampOrNull(observed?.at),
    expires_at: timestampOrNull(observed && expiryOf(observed)),
    assigned_agent_count: core.agents.holding(source).length,
    retained_tool_count: observed?.toolCount ?? 0,
  }
}

export function sourceView(core: Core, source: SourceRecord): Source {
  const { approvals, checks, clock, pauses } = core
  return {
    ...catalogSourceView(core, source, clock.now()),
    ...source.options,
    target: source.target,
    deleted: source.status !== 'live',
    compatible_tool_count: source.observed?.compatibleCount ?? 0,
    awaiting_review_count: approvals.awaiting(source).length,
    paused_tools: pauses
      .of(source)
      .map(({ nativeName, until }) => ({ native_tool_name: nativeName, until: timestamp(until) })),
    checking: checks.isChecking(source),
    last_check: checks.lastCheck(source) ?? null,
    next_check_at: timestampOrNull(checks.nextCheckAt(source)),
  }
}
