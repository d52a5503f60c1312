import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import { KIB } from '../../../../shared/limits.ts'
import { type IdRange, overlap, PAYLOAD_BYTES_SQL } from '../tally/call-ranges.ts'
import { gramFilterOf, mayHold } from './gram-filter.ts'
import { CALL_TEXTS_SQL, type CallTexts, searchableText } from './words.ts'

/** A block is full at either. It is then about a millisecond's reading. */
const BLOCK = { calls: 256, bytes: 128 * KIB }
const FILTERS_PER_READ = 100
const BUSY_MS = 8

/** Gives a function that finds the Call that fills a block, counting from one end of a range. */
function blockFiller(db: Database, order: 'ASC' | 'DESC'): (range: IdRange) => number | undefined {
  const sizes = db
    .prepare<IdRange, string>(
      `SELECT json_group_array(json_array(id, bytes)) FROM (
         SELECT id, coalesce(octet_length(error), 0) + ${PAYLOAD_BYTES_SQL} AS bytes
         FROM calls LEFT JOIN payloads ON call_id = id
         WHERE id >= @from AND id < @to ORDER BY id ${order} LIMIT ${BLOCK.calls})`,
    )
    .pluck()
  return (range) => {
    const calls: [id: number, bytes: number][] = JSON.parse(sizes.get(range) ?? '[]')
    let bytes = 0
    return calls.find(
      ([, size], at) => (bytes += size) >= BLOCK.bytes || at === BLOCK.calls - 1,
    )?.[0]
  }
}

/** What no block covers, oldest first. */
const GAPS_SQL = `
  SELECT * FROM (
    SELECT lag(to_call, 1, 0) OVER (ORDER BY from_call) AS "from", from_call AS "to"
    FROM search_blocks
    UNION ALL SELECT coalesce(max(to_call), 0), ${Number.MAX_SAFE_INTEGER} FROM search_blocks)
  WHERE "from" < "to"`

/**
 * Makes a block in each step, of Calls that are counted and so will not change. Calls that fill no
 * block are left as they are: a search reads them. Run one of these at a time.
 */
export function* indexCalls(db: Database): Generator<void, void> {
  const lastOfBlock = blockFiller(db, 'ASC')
  const firstUntallied = db
    .prepare<[number], number | null>('SELECT min(call_id) FROM untallied WHERE call_id >= ?')
    .pluck()
  const texts = db
    .prepare<IdRange, CallTexts>(
      `SELECT ${CALL_TEXTS_SQL} FROM calls
       CROSS JOIN call_subjects ON call_subjects.id = subject_id
       LEFT JOIN payloads ON call_id = calls.id
       WHERE calls.id >= @from AND calls.id < @to`,
    )
    .raw()
  const insert = db.prepare('INSERT INTO search_blocks VALUES (@to, @from, @filter)')
  for (const gap of db.prepare<[], IdRange>(GAPS_SQL).all()) {
    for (let { from } = gap; ; yield) {
      const last = lastOfBlock({ from, to: Math.min(gap.to, firstUntallied.get(from) ?? gap.to) })
      if (last === undefined) break
      const block = { from, to: last + 1 }
      const text = texts
        .all(block)
        .map((row) => searchableText(...row))
        .join('\n')
      insert.run({ ...block, filter: gramFilterOf(text) })
      from = block.to
    }
  }
}

/**
 * Gives a function that cuts a range into small slices, newest first, and leaves out the blocks
 * that cannot hold a Call with all of `words`. It lets other work run as it goes.
 */
export function wordSlicer(
  db: Database,
  words: string,
): (range: IdRange) => AsyncGenerator<IdRange> {
  const firstOfBlock = blockFiller(db, 'DESC')
  const blocksBefore = db
    .prepare<IdRange, [from: number, to: number, filter: Uint8Array]>(
      `SELECT from_call, to_call, filter FROM search_blocks WHERE to_call > @from
         AND to_call <= coalesce((SELECT min(to_call) FROM search_blocks WHERE to_call >= @to), @to)
       ORDER BY to_call DESC LIMIT ${FILTERS_PER_READ}`,
    )
    .raw()
  const tests = words.split(' ').map((word) => ({ id: Number(word), passes: mayHold(word) }))

  function* unindexed({ from, to }: IdRange): Generator<IdRange> {
    for (let end = to; end > from;) {
      const start = firstOfBlock({ from, to: end }) ?? from
      yield { from: start, to: end }
      end = start
    }
  }

  let restAt = performance.now() + BUSY_MS
  async function restIfDue(): Promise<void> {
    if (performance.now() < restAt) return
    await setImmediate()
    restAt = performance.now() + BUSY_MS
  }

  return async function* slices(range) {
    for (let end = range.to; end > range.from; await restIfDue()) {
      const blocks = blocksBefore.all({ from: range.from, to: end })
      const toRead: Iterable<IdRange>[] = []
      for (const [from, to, filter] of blocks) {
        if (to < end) toRead.push(unindexed({ from: to, to: end }))
        if (from >= end) continue
        if (tests.every(({ id, passes }) => passes(filter) || (id >= from && id < to)))
          toRead.push([overlap({ from, to }, { from: range.from, to: end })])
        end = from
      }
      if (blocks.length < FILTERS_PER_READ) {
        toRead.push(unindexed({ from: range.from, to: end }))
        end = range.from
      }
      for (const stretch of toRead) {
        for (const slice of stretch) {
          yield slice
          await restIfDue()
        }
      }
    }
  }
}
