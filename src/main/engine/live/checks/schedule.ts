import { KIB } from '../../../../shared/limits.ts'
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

/** The least time between two Checks that Agents' Calls and lists start. */
export const DEMAND_GAP_MS = 10 * SECOND

/** An announcement this long after the last Check is news, not an echo of that Check. */
const ECHO_MS = 10 * SECOND

/** In the long run, a Source's announced Checks come no closer than this, and write no faster. */
const SUSTAINED_GAP_MS = 10 * SECOND
const SUSTAINED_BYTES_PER_SECOND = 3 * KIB

/** How far ahead of that pace they may get, so that a burst of real changes is followed at once. */
const BURST_MS = 10 * MINUTE

/** Spaces out the Checks that one server's announcements start. Times are the clock's `elapsed`. */
export class AnnouncementPace {
  /**
   * Each step doubles the gap after a Check. It climbs steeply while Checks find nothing, so that
   * a server that announces during every list causes no loop.
   */
  #strain = 0
  /** When the Checks so far would have ended, had they kept to the sustained pace. */
  #paidUntil = -Infinity

  /** The earliest time for the Check that answers an announcement made `now`. */
  dueAt(now: number, lastCheckEnd: number): number {
    if (now - lastCheckEnd > ECHO_MS) this.#strain = 0
    const gap = Math.min(100 * 2 ** this.#strain, INTERVAL_MS)
    return Math.max(now, lastCheckEnd + gap, this.#paidUntil - BURST_MS)
  }

  /** Counts an announced Check that has just ended. */
  charge(now: number, check: { foundChange: boolean; writtenBytes: number }): void {
    this.#strain = check.foundChange ? Math.min(this.#strain + 1, 4) : this.#strain + 3
    const writingMs = (check.writtenBytes / SUSTAINED_BYTES_PER_SECOND) * SECOND
    const cost = Math.min(Math.max(writingMs, SUSTAINED_GAP_MS), INTERVAL_MS)
    this.#paidUntil = Math.max(now, this.#paidUntil) + cost
  }
}
