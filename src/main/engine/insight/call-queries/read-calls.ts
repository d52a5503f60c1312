import type { Database } from 'better-sqlite3'
import type {
  RecordedCall,
  RecordedSession,
  Resolution,
} from '../../../../shared/contract/tasks.ts'
import { PLAYGROUND } from '../../../../shared/domain.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { timestamp } from '../../../../shared/time.ts'
import { startOf } from '../../live/calls/call-id.ts'

type Derived = 'id' | 'sent' | 'started_at' | 'session' | 'waiting' | 'hold' | 'resolution'

interface Row extends Omit<RecordedCall, Derived>, RecordedSession {
  id: number
  sent: number
  waiting: number
  hold_json: string | null
  verdict: Resolution['verdict'] | null
  note: string
  resolved_at: number
}

/** True of a row of `calls` that waits for the client's answer. */
export const WAITING_SQL = `(outcome IS NULL AND round_count NOT NULL AND EXISTS (
  SELECT 1 FROM rounds WHERE rounds.call_id = calls.id AND waited_us IS NULL))`

/** Takes the columns of `client_sessions` out of a row, and gives them back as its `session`. */
export function withSession<Columns extends RecordedSession>(
  row: Columns,
): Omit<Columns, keyof RecordedSession> & { session: RecordedSession | null } {
  const { client_name, client_version, folder, ...rest } = row
  const isKnown = (client_name ?? client_version ?? folder) !== null
  return { ...rest, session: isKnown ? { client_name, client_version, folder } : null }
}

const HOLD_SQL = `(SELECT json_object(
    'state', coalesce(answer, iif(outcome IS NULL, 'waiting', 'unanswered')),
    'rule_ids', json(rule_ids_json), 'waited_ms', waited_us / 1000.0, 'note', holds.note)
  FROM holds WHERE holds.call_id = calls.id)`

const CALLS_SQL = `
  SELECT calls.id, task_id, call_subjects.agent_id,
    coalesce(agents.name, '${PLAYGROUND.name}') AS agent_name,
    nullif(source_id, '') AS source_id, sources.name AS source_name,
    nullif(native_name, '') AS native_tool_name, nullif(model_name, '') AS model_tool_name,
    outcome, reason, error, sent, duration_us / 1000.0 AS duration_ms, verdict, note, resolved_at,
    coalesce(read_kind, 'tool') AS kind, nullif(read_name, '') AS read_name,
    coalesce(round_count, 0) AS round_count, ${WAITING_SQL} AS waiting, ${HOLD_SQL} AS hold_json,
    client_name, client_version, folder
  FROM json_each(?) AS wanted
  CROSS JOIN calls ON calls.id = wanted.value
  CROSS JOIN call_subjects ON call_subjects.id = subject_id
  LEFT JOIN agents ON agents.id = call_subjects.agent_id
  LEFT JOIN client_sessions ON client_sessions.id = session_id
  LEFT JOIN sources ON sources.id = source_id
  LEFT JOIN unknown_calls ON call_id = calls.id`

/** In the order of `ids`, without those that are not retained. */
export function readCalls(db: Database, ids: readonly number[]): RecordedCall[] {
  const rows = db.prepare<[string], Row>(CALLS_SQL).all(JSON.stringify(ids))
  return rows.map(({ verdict, note, resolved_at, hold_json, ...row }) => ({
    ...withSession(row),
    id: String(row.id),
    sent: row.sent === 1,
    waiting: row.waiting === 1,
    hold: hold_json === null ? null : JSON.parse(hold_json),
    started_at: timestamp(startOf(row.id)),
    resolution: verdict && { verdict, note, resolved_at: timestamp(resolved_at) },
  }))
}

export function noSuchCall(id: string): ToolwatchError {
  return new ToolwatchError('not_found', `There is no Call ${id}, or it is no longer retained.`)
}

/** Cuts `ids`, of which one more than `limit` were looked for, to a page. */
export function pageOf(
  ids: readonly number[],
  limit: number,
): { ids: number[]; next_cursor: string | null } {
  const page = ids.slice(0, limit)
  return { ids: page, next_cursor: ids.length > limit ? String(page.at(-1)) : null }
}
