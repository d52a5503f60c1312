import type { Database } from 'better-sqlite3'
import type { Outcome } from '../../../../shared/domain.ts'
import { firstIdAt } from '../../live/calls/call-id.ts'
import { horizonOf, overlap, rangeSlicer } from '../tally/call-ranges.ts'
import type { IdRange } from '../tally/call-ranges.ts'
import { allOf, subjectConditions } from '../tally/subject-filter.ts'
import { taskRow } from '../tally/task-counts.ts'
import { wordSlicer } from '../word-search/word-slicer.ts'
import { HOLDS_WORDS_SQL } from '../word-search/words.ts'
import { rangesWorthScanning } from './call-filter.ts'
import type { CallFilter } from './call-filter.ts'

function outcomeCondition(outcomes: readonly (Outcome | null)[]): string {
  return `coalesce(outcome, '') IN (${outcomes.map((outcome) => `'${outcome ?? ''}'`).join()})`
}

export function callConditions(filter: CallFilter): string[] {
  return [
    ...(['reason', 'task_id'] as const)
      .filter((column) => filter[column] !== undefined)
      .map((column) => `${column} = @${column}`),
    ...(filter.outcomes ? [outcomeCondition(filter.outcomes)] : []),
    ...(filter.kind ? [`coalesce(read_kind, 'tool') = @kind`] : []),
    ...subjectConditions(filter),
    ...(filter.words ? [HOLDS_WORDS_SQL] : []),
  ]
}

/** The FROM and WHERE of the Calls in an `IdRange` that pass the filter. */
export function matchingSql(
  filter: CallFilter,
  among: 'calls' | 'untallied' | 'unknown_calls',
): string {
  const id = among === 'calls' ? 'calls.id' : `${among}.call_id`
  const tables = [
    among === 'calls' ? among : `${among} CROSS JOIN calls ON calls.id = ${id}`,
    (filter.words || subjectConditions(filter).length > 0) &&
      'CROSS JOIN call_subjects ON call_subjects.id = subject_id',
    filter.words && 'LEFT JOIN payloads ON payloads.call_id = calls.id',
  ]
  return `FROM ${tables.filter(Boolean).join(' ')}
    WHERE ${id} >= @from AND ${id} < @to AND ${allOf(callConditions(filter))}`
}

/** Slices of `range`, newest first, that between them hold every tallied Call that matches. */
export async function* slicesToScan(
  db: Database,
  filter: CallFilter,
  range: IdRange,
): AsyncGenerator<IdRange> {
  const slices = filter.words ? wordSlicer(db, filter.words) : rangeSlicer(db)
  // The roll-ups know nothing of words.
  if (filter.words && callConditions(filter).length === 1) return yield* slices(range)
  if (filter.task_id === undefined) {
    for await (const part of rangesWorthScanning(db, filter, range)) yield* slices(part)
    return
  }
  const task = taskRow(db, filter.task_id)
  // A Task that is no longer retained can still have Calls in the unknown queue.
  const span = task
    ? { from: task.first_call, to: task.last_call + 1 }
    : { from: 0, to: firstIdAt(horizonOf(db)) }
  const ofAgent = { ...filter, agent_id: filter.agent_id ?? task?.agent_id }
  for await (const part of rangesWorthScanning(db, ofAgent, overlap(range, span)))
    yield* slices(part)
}

/** The ids of the newest Calls that match, tallied or not. */
export async function findCalls(
  db: Database,
  filter: CallFilter,
  range: IdRange,
  limit: number,
): Promise<number[]> {
  const select = db
    .prepare<object, number>(
      `SELECT calls.id ${matchingSql(filter, 'calls')} ORDER BY calls.id DESC LIMIT @limit`,
    )
    .pluck()
  if (callConditions(filter).length === 0) return select.all({ ...range, limit })

  const untallied = db
    .prepare<object, number>(
      `SELECT calls.id ${matchingSql(filter, 'untallied')} ORDER BY untallied.call_id DESC LIMIT @limit`,
    )
    .pluck()
    .all({ ...filter, ...range, limit })
  const from = untallied[limit - 1] ?? range.from
  const found: number[] = []
  for await (const slice of slicesToScan(db, filter, { from, to: range.to })) {
    found.push(...select.all({ ...filter, ...slice, limit: limit - found.length }))
    if (found.length === limit) break
  }
  return [...new Set([...untallied, ...found])].toSorted((a, b) => b - a).slice(0, limit)
}
