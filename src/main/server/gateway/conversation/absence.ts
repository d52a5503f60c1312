import { MINUTE } from '../../../../shared/time.ts'
import type { Cancel, Clock } from '../../../engine/base/clock.ts'
import { SILENCE_MS } from '../../../engine/live/sessions/client-sessions.ts'

const LOOK_MS = 5 * MINUTE

/**
 * No time limit runs while a question awaits a person, and over HTTP a client that was killed says
 * nothing. This calls `giveUp` once a client has been away for as long as ends a session.
 * `seenAt` is by the clock's `elapsed`.
 */
export function whenAbsent(clock: Clock, seenAt: () => number, giveUp: () => void): Cancel {
  let seen = clock.elapsed()
  let cancel = clock.after(LOOK_MS, look)
  function look(): void {
    seen = Math.max(seen, seenAt())
    if (clock.elapsed() - seen > SILENCE_MS) giveUp()
    else cancel = clock.after(LOOK_MS, look)
  }
  return () => cancel()
}
