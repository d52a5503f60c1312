import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import { Signal } from '../../base/events.ts'
import type { CommitQueue } from '../../base/store/commit-queue.ts'
import { type BatchSize, tallyBatch } from './tally-batch.ts'

/** About 10 ms of work. */
const BATCH: BatchSize = { calls: 3000, subjects: 200, tasks: 1000 }

/** Adds finished Calls to the roll-ups, to their Tasks and to the unknown queue. */
export class Tally {
  /** The ids of the Calls that have just joined the unknown queue. */
  readonly queued = new Signal<readonly number[]>()
  readonly #db: Database
  readonly #commits: CommitQueue
  #readers = 0

  constructor(db: Database, commits: CommitQueue) {
    this.#db = db
    this.#commits = commits
  }

  /** While true, no counts may move from one subject to another: a reader would miss them. */
  get isBeingRead(): boolean {
    return this.#readers > 0
  }

  /** Runs a read of the roll-ups that takes several turns of the event loop. */
  async reading<Result>(read: () => Promise<Result>): Promise<Result> {
    this.#readers++
    try {
      return await read()
    } finally {
      this.#readers--
    }
  }

  /** Counts every Call that has finished by now, letting other work run between batches. */
  async catchUp(): Promise<void> {
    const db = this.#db
    const newest = db.prepare<[], number | null>('SELECT max(call_id) FROM untallied').pluck().get()
    if (typeof newest !== 'number') return
    for (let from = 0; db.open; await setImmediate()) {
      const { next, unknown } = tallyBatch(db, from, BATCH)
      this.#commits.writeBack.soon()
      if (unknown.length > 0) this.queued.emit(unknown)
      if (next === undefined || next > newest) return
      from = next
    }
  }
}
