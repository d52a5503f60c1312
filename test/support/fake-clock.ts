import { setImmediate } from 'node:timers/promises'

/** A Clock that moves only when told to. */
export function fakeClock(start = Date.parse('2027-03-01T12:00:00Z')) {
  let elapsed = 0
  let wallOffset = start
  const timers = new Set<{ due: number; run: () => void }>()

  function earliest(until) {
    let first
    for (const timer of timers) if (timer.due <= until && !(first?.due <= timer.due)) first = timer
    return first
  }

  function after(ms, run) {
    const timer = { due: elapsed + Math.max(0, ms), run }
    timers.add(timer)
    return () => void timers.delete(timer)
  }

  return {
    now: () => wallOffset + elapsed,
    elapsed: () => elapsed,
    awake: () => elapsed,
    after,
    deadline: after,
    /** Runs the timers that fall due, in order, letting promises settle after each. */
    async advance(ms) {
      const until = elapsed + ms
      for (let timer = earliest(until); timer; timer = earliest(until)) {
        timers.delete(timer)
        elapsed = Math.max(elapsed, timer.due)
        timer.run()
        await setImmediate()
      }
      elapsed = until
    },
    /** Moves wall time alone, as sleep or a changed system clock does. */
    jump(ms) {
      wallOffset += ms
    },
    /** Lets time pass while no timer runs, as SIGSTOP does. Use it under `withAwakeTime`. */
    stall(ms) {
      elapsed += ms
    },
    /** How long until each timer that is set. */
    pending: () => [...timers].map((timer) => timer.due - elapsed),
  }
}
