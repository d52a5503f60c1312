import type { Interval } from '../../../../shared/contract/timeline.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { LIMITS } from '../../../../shared/limits.ts'

/** `[since, until)` */
export interface Span {
  since: Instant
  until: Instant
}

export interface StateSpan extends Span {
  state: Interval['state']
}

export interface SourcePast {
  /** Successful Checks, oldest first, from the last one before the period. */
  successes: readonly { at: Instant; empty: 0 | 1 }[]
  /** When Toolwatch was not running, and when the Source was disabled or deleted; each in order. */
  downtime: readonly Span[]
  disabled: readonly Span[]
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
 * A Source's state throughout a period, in order and without gaps. What is left as `expired` or
 * `not_observed` is an outage: Toolwatch was running, the Source enabled, and no catalog current.
 */
export function stateSpans(
  period: Span,
  { successes, downtime, disabled }: SourcePast,
): StateSpan[] {
  const result: StateSpan[] = []
  const excuses = [
    { state: 'not_running', spans: downtime, next: 0 },
    { state: 'disabled', spans: disabled, next: 0 },
  ] satisfies { state: StateSpan['state']; spans: readonly Span[]; next: number }[]
  let reached = period.since

  function extend(state: StateSpan['state'], to: Instant): void {
    const until = Math.min(to, period.until)
    if (until <= reached) return
    const last = result.at(-1)
    if (last?.state === state) last.until = until
    else result.push({ state, since: reached, until })
    reached = until
  }

  function lapse(state: StateSpan['state'], to: Instant, rank = 0): void {
    const excuse = excuses[rank]
    if (!excuse) return extend(state, to)
    while (reached < Math.min(to, period.until)) {
      const span = excuse.spans[excuse.next]
      if (span && span.until <= reached) excuse.next++
      else if (span && span.since <= reached) extend(excuse.state, Math.min(span.until, to))
      else lapse(state, Math.min(span?.since ?? to, to), rank + 1)
    }
  }

  lapse('not_observed', successes[0]?.at ?? period.until)
  successes.forEach(({ at, empty }, index) => {
    const next = successes[index + 1]?.at ?? period.until
    const expiry = at + LIMITS.catalogLifetimeMs
    extend(empty ? 'no_tools_reported' : 'active', Math.min(expiry, next))
    lapse('expired', next)
  })
  return result
}
