import type { Instant } from '../../../shared/domain.ts'
import { SECOND } from '../../../shared/time.ts'
import { Roster } from './roster.ts'

export type Cancel = () => void

/** Time as it passes, whether or not the engine is running. */
interface PassingTime {
  /** Wall time: it can jump either way. */
  now(): Instant
  /** Milliseconds from an arbitrary start, for durations. It never goes back. */
  elapsed(): number
  /** For schedules: what fell due while the engine was suspended runs when it continues. */
  after(ms: number, run: () => void): Cancel
}

/**
 * Time during which the engine could have heard an answer. It stands still while the process is
 * stopped, asleep or stalled, so that nobody else is blamed for that delay.
 */
interface AwakeTime {
  /** Milliseconds from an arbitrary start. Compare two readings only while a deadline is set. */
  awake(): number
  /** For giving up on somebody: runs `expire` after this much awake time. */
  deadline(ms: number, expire: () => void): Cancel
}

/** All of the engine's time, so that tests can run schedules and timeouts without waiting. */
export type Clock = PassingTime & AwakeTime

/** A deadline reads the time at least this often, so twice as long without a reading is a stall. */
const READING_MS = SECOND / 2

export function withAwakeTime(time: PassingTime): Clock {
  let lastRead = time.elapsed()
  let stalled = 0

  function awake(): number {
    const elapsed = time.elapsed()
    if (elapsed - lastRead > 2 * READING_MS) stalled += elapsed - lastRead
    lastRead = elapsed
    return elapsed - stalled
  }

  /** Deadlines that were set since the last reading. Most end before the next, and never need a timer. */
  const young = new Roster<() => void>()
  let cancelReading: Cancel | undefined

  function read(): void {
    cancelReading = undefined
    for (const startTimer of young.all()) startTimer()
  }

  function deadline(ms: number, expire: () => void): Cancel {
    const due = awake() + ms
    let cancel: Cancel
    function wait(): void {
      const left = due - awake()
      if (left > 0) {
        cancel = time.after(Math.min(left, READING_MS), wait)
        return
      }
      // Node runs timers before it reads sockets, and the answer may be waiting in one.
      const afterReading = setImmediate(expire)
      cancel = () => clearImmediate(afterReading)
    }
    if (ms <= READING_MS) cancel = time.after(ms, wait)
    else {
      const place = young.add(() => {
        young.remove(place)
        wait()
      })
      cancelReading ??= time.after(READING_MS, read)
      cancel = () => {
        cancel = () => {}
        young.remove(place)
        if (young.size > 0) return
        cancelReading?.()
        cancelReading = undefined
      }
    }
    return () => cancel()
  }

  return { ...time, awake, deadline }
}

export const systemClock: Clock = withAwakeTime({
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms)
    return () => clearTimeout(timer)
  },
})
