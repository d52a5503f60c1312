import type { Database } from 'better-sqlite3'
import { type Instant, MADE_UP_NAMES } from '../../../../shared/domain.ts'
import { SUBJECT_ID_SQL } from '../../live/calls/recorder.ts'
import {
  bucketAt,
  floorTo,
  GRAIN,
  type Period,
  QUARTER_HOUR,
  spanOf,
  TOP_LEVEL,
} from '../tally/buckets.ts'
import { addPacked, type Cells, cellsAt } from '../tally/cells.ts'
import { rollupAdder } from '../tally/rollup-writer.ts'
import type { Tally } from '../tally/tally.ts'
import { ROWS_PER_BATCH, type Steps } from './batches.ts'

interface MadeUpName extends Period {
  id: number
  agentId: string
}

/** Those with no Call left: none since the cutoff, and none that waits to be counted. */
const UNUSED_SQL = `
  SELECT id, agent_id AS agentId,
    first_quarter AS since, last_quarter + ${QUARTER_HOUR} AS until
  FROM made_up_names CROSS JOIN call_subjects ON id = subject_id
  WHERE last_quarter <= @cutoff - ${QUARTER_HOUR}
    AND id NOT IN (SELECT calls.subject_id FROM untallied CROSS JOIN calls ON calls.id = call_id)
  ORDER BY last_quarter LIMIT ${ROWS_PER_BATCH}`

/** Gives a function that deletes a subject's roll-ups, and yields each one's bucket and cells. */
function rollupRemover(
  db: Database,
): (subjectId: number, period: Period) => Generator<[number, string]> {
  const remove = db
    .prepare<[number, number], string>(
      `DELETE FROM rollups WHERE grain = ${GRAIN.subject} AND bucket = ? AND scope_id = ?
       RETURNING concat_ws(',', endings, durations)`,
    )
    .pluck()
  function* descend(
    level: number,
    subjectId: number,
    { since, until }: Period,
  ): Generator<[number, string]> {
    const span = spanOf(level)
    for (let at = floorTo(since, span); at < until; at += span) {
      const cells = remove.get(bucketAt(level, at), subjectId)
      if (cells === undefined) continue
      yield [bucketAt(level, at), cells]
      const within = { since: Math.max(since, at), until: Math.min(until, at + span) }
      if (level > 0) yield* descend(level - 1, subjectId, within)
    }
  }
  return (subjectId, period) => descend(TOP_LEVEL, subjectId, period)
}

/**
 * An Agent can call any name, so the names that meant no Tool cannot each be kept for good. Once a
 * name's Calls are gone, its counts move to one subject for each Agent. Prune the Calls first.
 */
export function* foldMadeUpNames(db: Database, tally: Tally, cutoff: Instant): Steps {
  const unused = db.prepare<{ cutoff: Instant }, MadeUpName>(UNUSED_SQL)
  const subjectId = db.prepare<string[], number>(SUBJECT_ID_SQL).pluck()
  const forgetName = db.prepare('DELETE FROM made_up_names WHERE subject_id = ?')
  const forgetSubject = db.prepare('DELETE FROM call_subjects WHERE id = ?')
  const removeRollups = rollupRemover(db)
  const addRollups = rollupAdder(db)

  const fold = db.transaction((names: MadeUpName[]) => {
    let rows = 0
    for (const [agentId, ofAgent] of Map.groupBy(names, (each) => each.agentId)) {
      const buckets = new Map<number, Cells>()
      const target = Number(subjectId.get(agentId, '', '', MADE_UP_NAMES))
      for (const { id, since, until } of ofAgent) {
        if (rows >= ROWS_PER_BATCH) break
        forgetName.run(id)
        if (id === target) continue
        for (const [bucket, cells] of removeRollups(id, { since, until })) {
          addPacked(cellsAt(buckets, bucket), cells)
          rows++
        }
        forgetSubject.run(id)
      }
      addRollups(GRAIN.subject, target, buckets)
    }
  })
  for (; ; yield) {
    if (tally.isBeingRead) continue
    const names = unused.all({ cutoff })
    if (names.length === 0) return
    fold(names)
  }
}
