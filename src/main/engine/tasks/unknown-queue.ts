import type { Output, ParsedInput } from '../../../shared/contract/index.ts'
import { PLAYGROUND } from '../../../shared/domain.ts'
import { ToolwatchError } from '../../../shared/errors.ts'
import type { Core } from '../core.ts'
import { durably } from '../store/open.ts'
import { noSuchCall, pageOf, readCalls } from './read-calls.ts'

/** Includes Calls that are not tallied yet, so it needs no write. */
export function unreviewedUnknownCount(core: Core): number {
  const count = core.db.prepare<[], number>(
    `SELECT (SELECT count(*) FROM unknown_calls WHERE verdict IS NULL) + (
       SELECT count(*) FROM untallied
       CROSS JOIN calls ON calls.id = call_id
       CROSS JOIN call_subjects ON call_subjects.id = subject_id
       WHERE outcome = 'outcome_unknown' AND agent_id != '${PLAYGROUND.id}'
         AND call_id NOT IN (SELECT call_id FROM unknown_calls))`,
  )
  return count.pluck().get() ?? 0
}

export function listUnknown(
  core: Core,
  { limit, cursor }: ParsedInput<'calls.unknown'>,
): Output<'calls.unknown'> {
  const newest = core.db
    .prepare<[number, number], number>(
      `SELECT call_id FROM unknown_calls WHERE verdict IS NULL AND call_id < ?
       ORDER BY call_id DESC LIMIT ?`,
    )
    .pluck()
    .all(Number(cursor ?? Number.MAX_SAFE_INTEGER), limit + 1)
  const { ids, next_cursor } = pageOf(newest, limit)
  return { calls: readCalls(core, ids), next_cursor, total: unreviewedUnknownCount(core) }
}

export function resolveUnknown(
  core: Core,
  { ids, verdict, note }: ParsedInput<'calls.resolve'>,
): Output<'calls.resolve'> {
  const numbers = [...new Set(ids.map(Number))]
  const calls = new Map(readCalls(core, numbers).map((call) => [call.id, call]))
  const mark = core.db.prepare('REPLACE INTO unknown_calls VALUES (?, ?, ?, ?)')
  const drop = core.db.prepare('DELETE FROM unknown_calls WHERE call_id = ?')
  durably(core.db, () => {
    for (const id of ids) {
      const call = calls.get(id)
      if (!call) throw noSuchCall(id)
      if (call.outcome !== 'outcome_unknown') {
        const state = call.outcome === null ? 'is still running' : `ended as ${call.outcome}`
        const message = `Call ${id} ${state}. Only a Call whose Outcome is unknown can be resolved.`
        throw new ToolwatchError('invalid_input', message)
      }
      if (verdict !== null) mark.run(Number(id), verdict, note, core.clock.now())
      else if (call.agent_id === PLAYGROUND.id) drop.run(Number(id))
      else mark.run(Number(id), null, null, null)
    }
  })
  core.events.changed('calls')
  return { calls: readCalls(core, numbers) }
}
