import type { Database } from 'better-sqlite3'
import type { ReadKind } from '../../../../shared/call-kinds.ts'
import { PLAYGROUND } from '../../../../shared/domain.ts'
import type { Outcome, Reason } from '../../../../shared/domain.ts'
import { startOf } from '../../live/calls/call-id.ts'
import { floorTo, QUARTER_HOUR } from './buckets.ts'
import { PAYLOAD_BYTES_SQL } from './call-ranges.ts'
import { addTo, cellOfKind, cellsAt, eachCellOfCall } from './cells.ts'
import { addToRollups } from './rollup-writer.ts'
import type { SubjectRow } from './rollup-writer.ts'
import { addToTask, saveTasks } from './task-counts.ts'
import type { TaskCounts } from './task-counts.ts'

export interface BatchSize {
  calls: number
  /** Subjects and Tasks cost far more than Calls, so a varied batch ends sooner. */
  subjects: number
  tasks: number
}

export interface TalliedBatch {
  /** Where the next batch starts; undefined when no Call is left. */
  next: number | undefined
  /** The Calls that joined the unknown queue. */
  unknown: number[]
}

type Row = [
  id: number,
  subjectId: number,
  taskId: string,
  definitionId: number | null,
  outcome: Outcome | null,
  reason: Reason | null,
  sentMicros: number | null,
  payloadBytes: number,
  sessionId: number | null,
  readKind: ReadKind | null,
]

/** As one JSON text, which is several times quicker than row by row. */
const UNTALLIED_SQL = `
  SELECT json_group_array(json_array(
    id, subject_id, task_id, definition_id, outcome, reason, iif(sent, duration_us, NULL),
    ${PAYLOAD_BYTES_SQL}, session_id, read_kind))
  FROM (SELECT call_id AS next_id FROM untallied WHERE call_id >= ? ORDER BY call_id LIMIT ?)
  CROSS JOIN calls ON id = next_id
  LEFT JOIN payloads ON call_id = next_id`

interface Batch {
  subjects: Map<number, SubjectRow>
  tasks: Map<string, TaskCounts>
  lastCallByDefinition: Map<number, number>
  lastCallBySession: Map<number, number>
  running: number[]
  unknown: number[]
  payloadBytes: number
}

function add(batch: Batch, subject: SubjectRow, row: Row): void {
  const [
    id,
    ,
    taskId,
    definitionId,
    outcome,
    reason,
    sentMicros,
    payloadBytes,
    sessionId,
    readKind,
  ] = row
  if (sessionId !== null) batch.lastCallBySession.set(sessionId, id)
  addToTask(batch.tasks, taskId, subject.agent_id, id, outcome)
  if (outcome === null) {
    batch.running.push(id)
    return
  }
  const cells = cellsAt(subject.quarters, floorTo(startOf(id), QUARTER_HOUR))
  batch.payloadBytes += payloadBytes
  if (readKind !== null) {
    addTo(cells, cellOfKind(readKind, outcome, reason), 1)
    return
  }
  eachCellOfCall(outcome, reason, sentMicros, (cell) => addTo(cells, cell, 1))
  if (definitionId !== null) batch.lastCallByDefinition.set(definitionId, id)
  if (outcome === 'outcome_unknown' && subject.agent_id !== PLAYGROUND.id) batch.unknown.push(id)
}

function save(db: Database, batch: Batch): void {
  addToRollups(db, [...batch.subjects.values()])
  saveTasks(db, batch.tasks.values())
  const use = db.prepare(
    `INSERT INTO definition_uses VALUES (?, ?)
     ON CONFLICT DO UPDATE SET last_call = max(last_call, excluded.last_call)`,
  )
  for (const [definitionId, callId] of batch.lastCallByDefinition) use.run(definitionId, callId)
  const attend = db.prepare('UPDATE client_sessions SET last_call = max(last_call, ?) WHERE id = ?')
  for (const [sessionId, callId] of batch.lastCallBySession) attend.run(callId, sessionId)
  db.prepare('INSERT OR IGNORE INTO unknown_calls (call_id) SELECT value FROM json_each(?)').run(
    JSON.stringify(batch.unknown),
  )
  db.prepare('UPDATE retention SET payload_bytes = payload_bytes + ?').run(batch.payloadBytes)
}

/**
 * Moves finished Calls, from the id `from` on, out of `untallied` and into the roll-ups, their
 * Tasks and the unknown queue, in one transaction. A running Call only makes its Task known.
 */
export function tallyBatch(db: Database, from: number, size: BatchSize): TalliedBatch {
  const json = db.prepare<[number, number], string>(UNTALLIED_SQL).pluck().get(from, size.calls)
  const rows: Row[] = JSON.parse(json ?? '[]')
  if (rows.length === 0) return { next: undefined, unknown: [] }

  const selectSubject = db.prepare<[number], Omit<SubjectRow, 'quarters'>>(
    'SELECT id, agent_id, source_id FROM call_subjects WHERE id = ?',
  )
  const batch: Batch = {
    subjects: new Map(),
    tasks: new Map(),
    lastCallByDefinition: new Map(),
    lastCallBySession: new Map(),
    running: [],
    unknown: [],
    payloadBytes: 0,
  }
  function subjectOf(id: number): SubjectRow {
    const known = batch.subjects.get(id)
    if (known) return known
    const subject = {
      id,
      agent_id: '',
      source_id: '',
      ...selectSubject.get(id),
      quarters: new Map(),
    }
    batch.subjects.set(id, subject)
    return subject
  }

  let end = from
  let full = false
  for (const row of rows) {
    full = batch.subjects.size > size.subjects || batch.tasks.size > size.tasks
    if (full) break
    add(batch, subjectOf(row[1]), row)
    end = row[0] + 1
  }
  db.transaction(() => {
    save(db, batch)
    // A Call that was recorded late, or after the clock went back, is missing from the search index.
    db.prepare(
      `DELETE FROM search_segments WHERE to_call > ? AND EXISTS (
         SELECT 1 FROM untallied WHERE call_id >= from_call AND call_id < to_call)`,
    ).run(rows[0]?.[0])
    db.prepare(
      `DELETE FROM untallied WHERE call_id >= ? AND call_id < ?
       AND call_id NOT IN (SELECT value FROM json_each(?))`,
    ).run(from, end, JSON.stringify(batch.running))
  })()
  return { next: full || rows.length === size.calls ? end : undefined, unknown: batch.unknown }
}
