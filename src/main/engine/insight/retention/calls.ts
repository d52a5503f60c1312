import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { MIB } from '../../../../shared/limits.ts'
import { firstIdAt, startOf } from '../../live/calls/call-id.ts'
import { PAYLOAD_BYTES_SQL, ROUND_BYTES_SQL } from '../tally/call-ranges.ts'
import { deleteInBatches, ROWS_PER_BATCH } from './batches.ts'
import type { Steps } from './batches.ts'

/** SQLite reads a large value in order to free it, so a batch is bounded in bytes too. */
const BYTES_PER_BATCH = 4 * MIB

type Sized = [callId: number, bytes: number]

/** The first ids, up to and including the one at which `bytes` is reached. */
function idsUpTo(rows: readonly Sized[], bytes: number): number[] {
  const ids: number[] = []
  let total = 0
  for (const [id, size] of rows) {
    if (total >= bytes) break
    ids.push(id)
    total += size
  }
  return ids
}

function deleteIds(db: Database, table: string, column: string, ids: readonly number[]): void {
  db.prepare(`DELETE FROM ${table} WHERE ${column} IN (SELECT value FROM json_each(?))`).run(
    JSON.stringify(ids),
  )
}

/** Removes the Calls and Tasks from before `cutoff`, but no Call that is uncounted or unreviewed. */
export function* pruneCalls(db: Database, cutoff: Instant): Steps {
  const to = firstIdAt(cutoff)
  const select = db
    .prepare<[number, number], Sized>(
      `SELECT id, ${PAYLOAD_BYTES_SQL} + ${ROUND_BYTES_SQL}
       FROM calls LEFT JOIN payloads ON payloads.call_id = id
       WHERE id >= ? AND id < ?
         AND NOT EXISTS (SELECT 1 FROM untallied WHERE call_id = id)
         AND NOT EXISTS (SELECT 1 FROM unknown_calls WHERE call_id = id AND verdict IS NULL)
       ORDER BY id LIMIT ${ROWS_PER_BATCH}`,
    )
    .raw()
  const remove = db.transaction((ids: number[]) => {
    // Not the cutoff, which a clock that was wrong for a moment would leave in the future.
    db.prepare('UPDATE retention SET horizon = max(horizon, ?)').run(startOf(Math.max(...ids)) + 1)
    deleteIds(db, 'payloads', 'call_id', ids)
    deleteIds(db, 'unknown_calls', 'call_id', ids)
    deleteIds(db, 'calls', 'id', ids)
  })
  for (let from = 0; ; yield) {
    const ids = idsUpTo(select.all(from, to), BYTES_PER_BATCH)
    if (ids.length === 0) break
    remove(ids)
    from = Math.max(...ids) + 1
  }
  // Up to the horizon only: a Call past it is found through its Task.
  const before = `last_call < (SELECT horizon * ${firstIdAt(1)} FROM retention)`
  yield* deleteInBatches(db, `DELETE FROM tasks WHERE ${before}`, {})
  yield* deleteInBatches(db, `DELETE FROM definition_uses WHERE ${before}`, {})
}

/**
 * Removes the sessions that were last seen before `cutoff` and have no Call left. An HTTP session
 * makes its handshake only once, so its row stays until `httpCutoff`. Prune the Calls first.
 */
export function* pruneSessions(db: Database, cutoff: Instant, httpCutoff: Instant): Steps {
  const sql = `DELETE FROM client_sessions
    WHERE seen_at < @cutoff AND (kind != 'http' OR seen_at < @httpCutoff) AND last_call < @to
      AND id NOT IN (
        SELECT session_id FROM calls WHERE id < @to AND session_id NOT NULL UNION ALL
        SELECT session_id FROM untallied CROSS JOIN calls ON id = call_id WHERE session_id NOT NULL)`
  yield* deleteInBatches(db, sql, { cutoff, httpCutoff, to: firstIdAt(cutoff) })
}

/** Removes the oldest payloads until the rest fit in `limitBytes`. Their Calls and rounds stay. */
export function* prunePayloads(db: Database, limitBytes: number): Steps {
  const stored = db.prepare<[], number>('SELECT payload_bytes FROM retention').pluck()
  const oldest = db
    .prepare<[], Sized>(
      `SELECT call_id, ${PAYLOAD_BYTES_SQL} + ${ROUND_BYTES_SQL}
       FROM payloads LEFT JOIN calls ON calls.id = call_id
       WHERE NOT EXISTS (SELECT 1 FROM untallied WHERE untallied.call_id = payloads.call_id)
       ORDER BY call_id LIMIT ${ROWS_PER_BATCH}`,
    )
    .raw()
  for (; ; yield) {
    const excess = (stored.get() ?? 0) - limitBytes
    const ids = excess > 0 ? idsUpTo(oldest.all(), Math.min(excess, BYTES_PER_BATCH)) : []
    if (ids.length === 0) return
    deleteIds(db, 'payloads', 'call_id', ids)
  }
}
