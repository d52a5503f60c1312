import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import type { CommitQueue } from '../../base/store/commit-queue.ts'

export interface StepsDeps {
  db: Database
  commits: CommitQueue
}

/** Each step is one short transaction. */
export type Steps = Generator<void, void>

/** Lets other work in between the steps, and stops once the store is closed. */
export async function runSteps({ db, commits }: StepsDeps, steps: Steps): Promise<void> {
  while (db.open && !steps.next().done) {
    commits.writeBack.soon()
    await setImmediate()
  }
}

export const ROWS_PER_BATCH = 500

/** Runs a DELETE, which has no LIMIT of its own, until it finds nothing more. */
export function* deleteInBatches(db: Database, sql: string, parameters: object): Steps {
  const statement = db.prepare(`${sql} LIMIT ${ROWS_PER_BATCH}`)
  for (let full = true; full;) {
    full = statement.run(parameters).changes === ROWS_PER_BATCH
    yield
  }
}
