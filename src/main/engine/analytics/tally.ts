import { setImmediate } from 'node:timers/promises'
import type { Core } from '../core.ts'
import { announceUnknown } from '../tasks/unknown-notice.ts'
import { tallyBatch } from './tally-batch.ts'
import type { BatchSize } from './tally-batch.ts'

/** About 10 ms of work. */
const BATCH: BatchSize = { calls: 3000, subjects: 200, tasks: 1000 }

/** Counts every Call that has finished by now, letting other work run between batches. */
export async function tally(core: Core): Promise<void> {
  const newest = core.db
    .prepare<[], number | null>('SELECT max(call_id) FROM untallied')
    .pluck()
    .get()
  if (typeof newest !== 'number') return
  for (let from = 0; core.db.open; await setImmediate()) {
    const { next, unknown } = tallyBatch(core.db, from, BATCH)
    core.commits.writeBack.soon()
    announceUnknown(core, unknown)
    if (next === undefined || next > newest) return
    from = next
  }
}
