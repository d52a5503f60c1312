import type { Instant } from '../../../shared/domain.ts'

export type Cancel = () => void

/** All of the engine's time, so that tests can run schedules and timeouts without waiting. */
export interface Clock {
  /** Wall time: it can jump either way. */
  now(): Instant
  /** Milliseconds from an arbitrary start, for durations. It never goes back. */
  elapsed(): number
  after(ms: number, run: () => void): Cancel
}

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms)
    return () => clearTimeout(timer)
  },
}
