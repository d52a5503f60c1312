import type { Database } from 'better-sqlite3'
import type { Outcome, Reason } from '../../../../shared/domain.ts'
import { mapInSlices } from '../../base/pacing.ts'
import { ceilTo, cover, QUARTER_HOUR } from '../tally/buckets.ts'
import type { Period } from '../tally/buckets.ts'
import { horizonOf, idsOf, rangeSlicer } from '../tally/call-ranges.ts'
import type { IdRange } from '../tally/call-ranges.ts'
import { addTo, cellsAt, eachCellOfCall, isReadCell } from '../tally/cells.ts'
import type { Cells, Groups } from '../tally/cells.ts'
import { rollupReader, talliedPart } from '../tally/rollup-reader.ts'
import type { Reading, RollupReader, RollupVisitor } from '../tally/rollup-reader.ts'
import { allOf, subjectConditions } from '../tally/subject-filter.ts'
import type { SubjectFilter } from '../tally/subject-filter.ts'

const ROWS_PER_READ = 10_000

type EdgeRow = [key: string, outcome: Outcome, reason: Reason | null, sentMicros: number | null]

interface PeriodReader extends Pick<RollupReader, 'keys' | 'scopesOf'> {
  read: (period: Period, visit: RollupVisitor) => Promise<void>
}

/**
 * Reads the finished Calls of a period: from the roll-ups for whole quarter hours, and from the
 * Calls themselves at its ends. Tally first.
 */
export function periodReader(db: Database, filter: SubjectFilter, reading: Reading): PeriodReader {
  const rollups = rollupReader(db, filter, reading)
  const bucketsPerRead = Math.ceil(ROWS_PER_READ / (rollups.scopes || 1))
  const tallied = talliedPart(db, { since: -Infinity, until: Infinity })
  const horizon = horizonOf(db)
  const slices = rangeSlicer(db)
  const anyCall = db.prepare<IdRange>('SELECT 1 FROM calls WHERE id >= @from AND id < @to LIMIT 1')
  const selectEdge = db
    .prepare<SubjectFilter & IdRange, string>(
      `SELECT json_group_array(
         json_array(${reading.key}, outcome, reason, iif(sent, duration_us, NULL)))
       FROM calls CROSS JOIN call_subjects ON call_subjects.id = subject_id
       WHERE calls.id >= @from AND calls.id < @to AND outcome IS NOT NULL AND read_kind IS NULL
         AND ${allOf(subjectConditions(filter))}`,
    )
    .pluck()

  /** A period that ends now can use the current quarter hour whole, since no Call comes after. */
  function widened(until: number): number {
    const rest = { since: until, until: ceilTo(until, QUARTER_HOUR) }
    return until >= horizon && !anyCall.get(idsOf(rest)) ? rest.until : until
  }

  async function read({ since, until }: Period, visit: RollupVisitor): Promise<void> {
    const { buckets, edges } = cover({
      since: Math.max(since, tallied.since),
      until: widened(Math.min(until, tallied.until)),
    })
    // Newest first, so that the widened quarter hour is read before any new Call is tallied.
    const reads = Map.groupBy(buckets.toReversed(), (_, at) => Math.floor(at / bucketsPerRead))
    await mapInSlices(reads.values(), (some) => rollups.read(some, visit))
    for (const edge of edges) {
      for await (const slice of slices(idsOf(edge))) {
        const rows: EdgeRow[] = JSON.parse(selectEdge.get({ ...filter, ...slice }) ?? '[]')
        for (const [key, outcome, reason, sentMicros] of rows) {
          const group = rollups.groupOf(key)
          eachCellOfCall(outcome, reason, sentMicros, (cell) => visit(group, cell, 1))
        }
      }
    }
  }

  return { keys: rollups.keys, scopesOf: rollups.scopesOf, read }
}

/** Gives a function that counts a period's Calls by the reading's key. */
export function periodCounter(
  db: Database,
  filter: SubjectFilter,
  reading: Reading,
): (period: Period) => Promise<Groups> {
  const { keys, read } = periodReader(db, filter, reading)
  return async (period) => {
    const groups = new Map<number, Cells>()
    await read(period, (group, cell, count) => {
      if (!isReadCell(cell)) addTo(cellsAt(groups, group), cell, count)
    })
    return new Map(groups.entries().map(([group, cells]) => [keys[group] ?? '', cells]))
  }
}
