import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { bucketAt, GRAIN, type Grain, LEVELS } from './buckets.ts'
import { addAll, addPacked, cellsAt, packed } from './cells.ts'
import type { Cells } from './cells.ts'

export interface SubjectRow {
  id: number
  agent_id: string
  source_id: string
  /** Its Calls in this batch, by the start of their quarter hour. */
  quarters: Map<Instant, Cells>
}

function scopeFinder(db: Database): (grain: Grain, subject: SubjectRow) => number {
  const select = db
    .prepare<[Grain, string, string], number>(
      'SELECT id FROM rollup_scopes WHERE grain = ? AND agent_id = ? AND source_id = ?',
    )
    .pluck()
  const insert = db.prepare('INSERT INTO rollup_scopes VALUES (NULL, ?, ?, ?)')
  return (grain, { id, agent_id, source_id }) => {
    if (grain === GRAIN.subject) return id
    const source = grain === GRAIN.agent ? '' : source_id
    return (
      select.get(grain, agent_id, source) ??
      Number(insert.run(grain, agent_id, source).lastInsertRowid)
    )
  }
}

/** Gives a function that adds cells, by bucket, to the roll-ups of one scope. */
export function rollupAdder(
  db: Database,
): (grain: Grain, scopeId: number, buckets: Map<number, Cells>) => void {
  const select = db
    .prepare<[Grain, number, number], string>(
      `SELECT concat_ws(',', endings, durations) FROM rollups
       WHERE grain = ? AND bucket = ? AND scope_id = ?`,
    )
    .pluck()
  const replace = db.prepare('REPLACE INTO rollups VALUES (?, ?, ?, ?, ?)')
  return (grain, scopeId, buckets) => {
    for (const [bucket, cells] of buckets) {
      const stored = select.get(grain, bucket, scopeId)
      if (stored !== undefined) addPacked(cells, stored)
      replace.run(grain, bucket, scopeId, ...packed(cells))
    }
  }
}

/** Retention finds the roll-ups of a name that meant no Tool by when it was called. */
function noteMadeUpNames(db: Database, subjects: readonly SubjectRow[]): void {
  const madeUp = subjects.filter(({ source_id, quarters }) => source_id === '' && quarters.size > 0)
  if (madeUp.length === 0) return
  const note = db.prepare(
    `INSERT INTO made_up_names VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET
       first_quarter = min(first_quarter, excluded.first_quarter),
       last_quarter = max(last_quarter, excluded.last_quarter)`,
  )
  for (const { id, quarters } of madeUp)
    note.run(id, Math.min(...quarters.keys()), Math.max(...quarters.keys()))
}

/** Adds a batch to every grain and level, writing each row that it touches once. */
export function addToRollups(db: Database, subjects: readonly SubjectRow[]): void {
  const scopeOf = scopeFinder(db)
  const add = rollupAdder(db)
  for (const grain of Object.values(GRAIN)) {
    for (const [scopeId, members] of Map.groupBy(subjects, (each) => scopeOf(grain, each))) {
      const buckets = new Map<number, Cells>()
      for (const [start, cells] of members.flatMap((member) => [...member.quarters])) {
        for (const level of LEVELS) addAll(cellsAt(buckets, bucketAt(level, start)), cells)
      }
      add(grain, scopeId, buckets)
    }
  }
  noteMadeUpNames(db, subjects)
}
