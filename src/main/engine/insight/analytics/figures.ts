import type { Figures, OutcomeCounts } from '../../../../shared/contract/analytics.ts'
import { meaningOf, percentileMs } from '../tally/cells.ts'
import type { Cells } from '../tally/cells.ts'

const CALLS_FOR_A_RATE = 10

/** A percentage, rounded half up to two decimals in whole numbers, where halves are exact. */
export function confirmedSuccessRate(succeeded: number, failed: number): number | null {
  const confirmed = succeeded + failed
  if (confirmed < CALLS_FOR_A_RATE) return null
  return Math.floor((succeeded * 20_000 + confirmed) / (2 * confirmed)) / 100
}

export function figuresOf(cells: Cells): Figures {
  const counts: OutcomeCounts = {
    succeeded: 0,
    failed: 0,
    outcome_unknown: 0,
    blocked: 0,
    denied: 0,
    unsupported: 0,
    cancelled_before_send: 0,
    other: 0,
  }
  let calls = 0
  for (const [cell, count] of cells) {
    const outcome = meaningOf(cell)?.outcome
    if (outcome === undefined || outcome === 'safety_blocked') continue
    counts[outcome] += count
    calls += count
  }
  return {
    ...counts,
    calls,
    confirmed_success_rate: confirmedSuccessRate(counts.succeeded, counts.failed),
    p50_ms: percentileMs(cells, 0.5),
    p95_ms: percentileMs(cells, 0.95),
  }
}
