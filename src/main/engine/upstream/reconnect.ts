import { MINUTE, SECOND } from '../../../shared/time.ts'
import type { Cancel, Clock } from '../base/clock.ts'

const FIRST_WAIT_MS = SECOND
const LONGEST_WAIT_MS = 5 * MINUTE
/** A stream that lasted this long was healthy, and starts the waits afresh. */
const HEALTHY_MS = 20 * SECOND

/**
 * Keeps a long-lived stream open. `open` is given the function to call when its stream has ended
 * and is worth opening again, with the least wait that the server asked for.
 */
export function keepOpen(clock: Clock, open: (again: (leastMs?: number) => void) => void): Cancel {
  let wait = FIRST_WAIT_MS
  let cancelTimer: Cancel | undefined
  let stopped = false
  function attempt(): void {
    const openedAt = clock.elapsed()
    open((leastMs = 0) => {
      if (stopped) return
      if (clock.elapsed() - openedAt >= HEALTHY_MS) wait = FIRST_WAIT_MS
      cancelTimer = clock.after(Math.min(Math.max(wait, leastMs), LONGEST_WAIT_MS), attempt)
      wait *= 2
    })
  }
  attempt()
  return () => {
    stopped = true
    cancelTimer?.()
  }
}
