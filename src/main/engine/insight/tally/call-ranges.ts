import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { firstIdAt } from '../../live/calls/call-id.ts'
import type { Period } from './buckets.ts'

/** The Calls with ids in `[from, to)`. */
export interface IdRange {
  from: number
  to: number
}

export const NO_END = Number.MAX_SAFE_INTEGER

export function overlap(a: IdRange, b: IdRange): IdRange {
  return { from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) }
}

export function idsOf({ since, until }: Period): IdRange {
  return { from: firstIdAt(since), to: firstIdAt(until) }
}

/** Every Call that started at or after this is still retained. */
export function horizonOf(db: Database): Instant {
  return db.prepare<[], Instant>('SELECT horizon FROM retention').pluck().get() ?? 0
}

/** The size of a row of `payloads`, which SQLite knows without reading the text. */
export const PAYLOAD_BYTES_SQL =
  'coalesce(octet_length(arguments), 0) + coalesce(octet_length(result), 0)'

/** The size of the questions and answers of a row of `calls`. */
export const ROUND_BYTES_SQL = `iif(round_count IS NULL, 0, (
  SELECT sum(coalesce(octet_length(question), 0) + coalesce(octet_length(answer), 0))
  FROM rounds WHERE rounds.call_id = calls.id))`

const CALLS_PER_SLICE = 10_000

/**
 * Gives a function that cuts a range into slices, newest first, and lets other work run between
 * them: at full load a single quarter hour holds millions of Calls.
 */
export function rangeSlicer(db: Database): (range: IdRange) => AsyncGenerator<IdRange> {
  const sliceStart = db
    .prepare<IdRange, number>(
      `SELECT id FROM calls WHERE id >= @from AND id < @to
       ORDER BY id DESC LIMIT 1 OFFSET ${CALLS_PER_SLICE}`,
    )
    .pluck()
  return async function* slices({ from, to }) {
    for (let end = to; end > from;) {
      if (end < to) await setImmediate()
      const start = sliceStart.get({ from, to: end }) ?? from
      yield { from: start, to: end }
      end = start
    }
  }
}
