import type { Instant } from '../../../../shared/domain.ts'

/** A Call's id is its start time times this, plus a sequence number. Exact until the year 2109. */
export const IDS_PER_MS = 2048

export function firstIdAt(at: Instant): number {
  return at * IDS_PER_MS
}

export function startOf(callId: number): Instant {
  return Math.floor(callId / IDS_PER_MS)
}
