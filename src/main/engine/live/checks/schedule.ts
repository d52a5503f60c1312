import { MINUTE, SECOND } from '../../../../shared/time.ts'

const INTERVAL_MS = 5 * MINUTE
const FIRST_RETRY_MS = 5 * SECOND
const LONGEST_RETRY_MS = 15 * MINUTE
const JITTER = 0.1

/** How long after a Check the next one is due. `random` is in [0, 1). */
export function delayAfter(failuresInARow: number, random: number): number {
  const delay =
    failuresInARow === 0
      ? INTERVAL_MS
      : Math.min(FIRST_RETRY_MS * 2 ** (failuresInARow - 1), LONGEST_RETRY_MS)
  return Math.round(delay * (1 - JITTER + 2 * JITTER * random))
}

/** An announcement this long after the last Check is news, not an echo of that Check. */
export const ECHO_MS = 10 * SECOND

/**
 * How much a run of announced Checks has cost. It climbs steeply while they find nothing, so a
 * server that announces on every list causes no loop, and stays low while they find changes.
 */
export function strainAfter(strain: number, foundChange: boolean): number {
  return foundChange ? Math.min(strain + 1, 4) : strain + 3
}

/** The least time between a Check and an announced one. */
export function announcementGap(strain: number): number {
  return Math.min(100 * 2 ** strain, INTERVAL_MS)
}
