import type { Interval } from '../../../../shared/contract/timeline.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { MINUTE } from '../../../../shared/time.ts'
import { expiryOf } from '../../tenant/sources/freshness.ts'

/** Longer than any gap between retries: with no Check by then, there was no client to try for. */
const FAILURE_HOLDS_MS = 20 * MINUTE

/** `[since, until)` */
export interface Span {
  since: Instant
  until: Instant
}

export interface StateSpan extends Span {
  state: Interval['state']
  failing: boolean
}

export interface SourcePast {
  /** Oldest first, from the last success before the period. */
  checks: readonly { at: Instant; found: 'tools' | 'no_tools' | 'failure' }[]
  /** When Toolwatch was not running, and when the Source was disabled or deleted; each in order. */
  downtime: readonly Span[]
  disabled: readonly Span[]
  /** It is checked only while a client uses it, so the time in between is no lapse. */
  needsClient?: boolean
}

/** The parts of `period` that none of `spans`, which are ordered by their start, covers. */
export function gapsIn(period: Span, spans: readonly Span[]): Span[] {
  const gaps: Span[] = []
  let since = period.since
  for (const span of spans) {
    if (span.since >= period.until) break
    if (span.since > since) gaps.push({ since, until: span.since })
    since = Math.max(since, span.until)
  }
  if (since < period.until) gaps.push({ since, until: period.until })
  return gaps
}

/**
 * A Source's state throughout a period, in order and without gaps. While it is failing or has no
 * current catalog, our own downtime and its being disabled are shown in place of that.
 */
export function stateSpans(period: Span, past: SourcePast): StateSpan[] {
  const { checks, downtime, disabled, needsClient } = past
  const result: StateSpan[] = []
  const excuses = [
    { state: 'not_running', spans: downtime, next: 0 },
    { state: 'disabled', spans: disabled, next: 0 },
  ] satisfies { state: StateSpan['state']; spans: readonly Span[]; next: number }[]
  let reached = period.since

  function extend(state: StateSpan['state'], failing: boolean, to: Instant): void {
    const until = Math.min(to, period.until)
    if (until <= reached) return
    const last = result.at(-1)
    if (last?.state === state && last.failing === failing) last.until = until
    else result.push({ state, failing, since: reached, until })
    reached = until
  }

  /** Like `extend`, but the excuses from `rank` on take the parts that they cover. */
  function unlessExcused(state: StateSpan['state'], failing: boolean, to: Instant, rank = 0): void {
    const excuse = excuses[rank]
    if (!excuse) return extend(state, failing, to)
    while (reached < Math.min(to, period.until)) {
      const span = excuse.spans[excuse.next]
      if (span && span.until <= reached) excuse.next++
      else if (span && span.since <= reached) extend(excuse.state, false, Math.min(span.until, to))
      else unlessExcused(state, failing, Math.min(span?.since ?? to, to), rank + 1)
    }
  }

  unlessExcused(needsClient ? 'needs_client' : 'not_observed', false, checks[0]?.at ?? period.until)
  let success: SourcePast['checks'][number] | undefined
  for (const [index, check] of checks.entries()) {
    const next = checks[index + 1]?.at ?? period.until
    const failing = check.found === 'failure'
    if (!failing) success = check
    if (success) {
      const state = success.found === 'tools' ? 'active' : 'no_tools_reported'
      const freshUntil = Math.min(expiryOf(success), next)
      if (failing) unlessExcused(state, true, freshUntil)
      else extend(state, false, freshUntil)
    }
    const lapse = success ? 'expired' : 'not_observed'
    if (needsClient && failing)
      unlessExcused(lapse, true, Math.min(check.at + FAILURE_HOLDS_MS, next))
    if (needsClient) unlessExcused('needs_client', false, next)
    else unlessExcused(lapse, failing, next)
  }
  return result
}

export function bySince(a: Span, b: Span): number {
  return a.since - b.since
}

/** `spans`, with `no_record` in place of whatever they say of the `unknown` times. */
export function withoutRecord(spans: StateSpan[], unknown: readonly Span[]): StateSpan[] {
  if (unknown.length === 0) return spans
  return [
    ...spans.flatMap((span) => gapsIn(span, unknown).map((part) => ({ ...span, ...part }))),
    ...unknown.map((span) => ({ ...span, state: 'no_record' as const, failing: false })),
  ].sort(bySince)
}
