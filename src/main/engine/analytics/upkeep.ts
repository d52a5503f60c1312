import { HOUR, MINUTE, SECOND } from '../../../shared/time.ts'
import type { Cancel } from '../clock.ts'
import type { Core } from '../core.ts'
import { runSteps } from './retention/batches.ts'
import { pruneEverything, prunePayloadsToLimit } from './retention/prune.ts'
import { tally } from './tally.ts'

/** Long enough for a batch to be worth its transaction. Reads do not wait for it. */
const TALLY_DELAY_MS = SECOND / 2
/** Out of the way of start-up and the first Checks. */
const FIRST_PRUNE_MS = MINUTE

interface Job {
  /** Runs the job within `ms`, or right after the run that is under way. */
  within: (ms: number) => void
  stop: Cancel
}

function job(core: Core, name: string, work: () => Promise<void>): Job {
  let timer: { due: number; cancel: Cancel } | undefined
  let running = Promise.resolve()
  let stopped = false
  return {
    within(ms) {
      const due = core.clock.elapsed() + ms
      if (stopped || (timer && timer.due <= due)) return
      timer?.cancel()
      const cancel = core.clock.after(ms, () => {
        timer = undefined
        running = running
          .then(() => (stopped ? undefined : work()))
          .catch((error: unknown) => core.log.warn({ err: error }, `${name} failed`))
      })
      timer = { due, cancel }
    },
    stop() {
      stopped = true
      timer?.cancel()
    },
  }
}

/** Tallies shortly after Calls finish, and applies retention hourly and when the settings change. */
export function startUpkeep(core: Core): () => void {
  if (!core.scheduled) return () => {}

  const tallying = job(core, 'Tallying Calls', async () => {
    await tally(core)
    await runSteps(core, prunePayloadsToLimit(core))
  })
  const pruning: Job = job(core, 'Applying retention', () => {
    pruning.within(HOUR)
    return runSteps(core, pruneEverything(core))
  })
  const unsubscribe = core.events.subscribe((event) => {
    if (event.type !== 'changed') return
    if (event.topics.includes('calls')) tallying.within(TALLY_DELAY_MS)
    if (event.topics.includes('settings')) pruning.within(MINUTE)
  })
  tallying.within(TALLY_DELAY_MS)
  pruning.within(FIRST_PRUNE_MS)

  return () => {
    unsubscribe()
    tallying.stop()
    pruning.stop()
  }
}
