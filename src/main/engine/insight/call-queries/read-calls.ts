import type { Database } from 'better-sqlite3'
import type { RecordedCall, Resolution } from '../../../../shared/contract/tasks.ts'
import { PLAYGROUND } from '../../../../shared/domain.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { timestamp } from '../../../../shared/time.ts'
import { startOf } from '../../live/calls/call-id.ts'

interface Row extends Omit<RecordedCall, 'id' | 'sent' | 'started_at' | 'resolution'> {
  id: number
  sent: number
  verdict: Resolution['verdict'] | null
  note: string
  resolved_at: number
}

const CALLS_SQL = `
  SELECT calls.id, task_id, agent_id, coalesce(agents.name, '${PLAYGROUND.name}') AS agent_name,
    nullif(source_id, '') AS source_id, sources.name AS source_name,
    nullif(native_name, '') AS native_tool_name, nullif(model_name, '') AS model_tool_name,
    outcome, reason, error, sent, duration_us / 1000.0 AS duration_ms, verdict, note, resolved_at
  FROM json_each(?) AS wanted
  CROSS JOIN calls ON calls.id = wanted.value
  CROSS JOIN call_subjects ON call_subjects.id = subject_id
  LEFT JOIN agents ON agents.id = agent_id
  LEFT JOIN sources ON sources.id = source_id
  LEFT JOIN unknown_calls ON call_id = calls.id`

/** In the order of `ids`, without those that are not retained. */
export function readCalls(db: Database, ids: readonly number[]): RecordedCall[] {
  const rows = db.prepare<[string], Row>(CALLS_SQL).all(JSON.stringify(ids))
  return rows.map(({ verdict, note, resolved_at, ...row }) => ({
    ...row,
    id: String(row.id),
    sent: row.sent === 1,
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
