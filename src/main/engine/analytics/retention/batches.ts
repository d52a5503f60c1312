import type { Database } from 'better-sqlite3'

/** Each step is one short transaction; whoever runs the steps lets other work in between them. */
export type Steps = Generator<void, void>

export const ROWS_PER_BATCH = 500

/** Runs a DELETE, which has no LIMIT of its own, until it finds nothing more. */
export function* deleteInBatches(db: Database, sql: string, parameters: object): Steps {
  const statement = db.prepare(`${sql} LIMIT ${ROWS_PER_BATCH}`)
  for (let full = true; full;) {
    full = statement.run(parameters).changes === ROWS_PER_BATCH
    yield
  }
}
