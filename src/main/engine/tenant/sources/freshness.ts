import type { Freshness, Instant } from '../../../../shared/domain.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { MINUTE } from '../../../../shared/time.ts'

/** A successful Check: when it ended and how many Tools it listed. */
export interface Observation {
  at: Instant
  toolCount: number
}

export function expiryOf(last: Pick<Observation, 'at'>): Instant {
  return last.at + LIMITS.catalogLifetimeMs
}

/** A catalog seen over a minute in the future means that the clock went back, and proves nothing. */
export function isFresh(now: Instant, last: Observation | undefined): boolean {
  return last !== undefined && now < expiryOf(last) && now >= last.at - MINUTE
}

/** Derived on every read, so that sleep or a restart can never leave it stale. */
export function freshnessAt(now: Instant, last: Observation | undefined): Freshness {
  if (!last) return 'not_observed'
  if (!isFresh(now, last)) return 'expired'
  return last.toolCount > 0 ? 'active' : 'no_tools_reported'
}
