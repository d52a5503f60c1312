import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { KIB } from '../../../../shared/limits.ts'

const PAGE_BYTES = 4 * KIB
/** What is left of a page for rows, after its header. */
const PAGE_ROOM = PAGE_BYTES - 8

/** What a row of each table takes beside its text, in the table itself and in its indexes. */
const OVERHEAD = {
  definition: { inRow: 60, inIndexes: 80 },
  tool: { inRow: 24, inIndexes: 0 },
  item: { inRow: 36, inIndexes: 16 },
  version: { inRow: 110, inIndexes: 80 },
  check: { inRow: 85, inIndexes: 90 },
}

/** The disk space of a row with this much text. Rows share a page only if each fits it whole. */
export function storedBytes(row: keyof typeof OVERHEAD, textBytes: number): number {
  const { inRow, inIndexes } = OVERHEAD[row]
  const bytes = textBytes + inRow
  const pages = bytes > PAGE_ROOM ? Math.ceil(bytes / PAGE_ROOM) : 1 / Math.floor(PAGE_ROOM / bytes)
  return Math.ceil(pages * PAGE_BYTES) + inIndexes
}

/** A Source's Checks, and its catalog versions, are complete from these times on. */
export interface DroppedHistory {
  checksBefore: Instant
  versionsBefore: Instant
}

/** Both times are 0 for a Source whose history never reached its limit. */
export function readDroppedHistory(db: Database, sourceId: string): DroppedHistory {
  const row = db
    .prepare<[string], DroppedHistory>(
      `SELECT checks_before AS checksBefore, versions_before AS versionsBefore
       FROM dropped_history WHERE source_id = ?`,
    )
    .get(sourceId)
  return row ?? { checksBefore: 0, versionsBefore: 0 }
}

export function markDropped(
  db: Database,
  sourceId: string,
  column: 'checks_before' | 'versions_before',
  at: Instant,
): void {
  db.prepare(
    `INSERT INTO dropped_history (source_id, ${column}) VALUES (@sourceId, @at)
     ON CONFLICT DO UPDATE SET ${column} = max(${column}, @at)`,
  ).run({ sourceId, at })
}
