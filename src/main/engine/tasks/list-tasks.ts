import type { Database } from 'better-sqlite3'
import type { Output } from '../../../shared/contract/index.ts'
import type { CallQuery, Task } from '../../../shared/contract/tasks.ts'
import { timestamp } from '../../../shared/time.ts'
import type { IdRange } from '../analytics/call-ranges.ts'
import { allOf, namesOf } from '../analytics/subject-filter.ts'
import { tally } from '../analytics/tally.ts'
import { startOf } from '../calls/call-id.ts'
import type { Core } from '../core.ts'
import { searchOf } from './call-search.ts'
import type { CallFilter } from './call-search.ts'
import { callConditions, findCalls, matchingSql, slicesToScan } from './find-calls.ts'
import { pageOf } from './read-calls.ts'
import type { TaskCounts } from './task-counts.ts'

/** A Task's id, and its newest Call that matches. */
type Hit = [taskId: string, callId: number]

function newestTasks(db: Database, filter: CallFilter, page: IdRange, limit: number): Hit[] {
  const conditions = [
    ...(filter.agent_id === undefined ? [] : ['agent_id = @agent_id']),
    ...(filter.task_id === undefined ? [] : ['id = @task_id']),
  ]
  return db
    .prepare<object, Hit>(
      `SELECT id, last_call FROM tasks WHERE last_call >= @from AND last_call < @to
       AND ${allOf(conditions)} ORDER BY last_call DESC LIMIT @limit`,
    )
    .raw()
    .all({ ...filter, ...page, limit })
}

async function tasksWithMatch(
  db: Database,
  { filter, period, page }: ReturnType<typeof searchOf>,
  limit: number,
): Promise<Hit[]> {
  const hitsSql = (among: 'calls' | 'untallied'): string =>
    `SELECT task_id, max(calls.id) ${matchingSql(filter, among)} GROUP BY task_id`
  const select = db.prepare<object, Hit>(hitsSql('calls')).raw()
  const lastCall = db.prepare<[string], number>('SELECT last_call FROM tasks WHERE id = ?').pluck()
  const earlierPages = { from: page.to, to: period.to }
  const hits = new Map<string, number>()
  const skipped = new Set<string>()

  async function belongsHere(taskId: string): Promise<boolean> {
    const last = lastCall.get(taskId)
    if (last === undefined) return false
    if (last < page.to || page.to >= period.to) return true
    return (await findCalls(db, { ...filter, task_id: taskId }, earlierPages, 1)).length === 0
  }

  async function consider([taskId, callId]: Hit): Promise<void> {
    if (skipped.has(taskId)) return
    if (hits.has(taskId) || (await belongsHere(taskId))) {
      hits.set(taskId, Math.max(callId, hits.get(taskId) ?? 0))
    } else skipped.add(taskId)
  }

  const running = db
    .prepare<object, Hit>(hitsSql('untallied'))
    .raw()
    .all({ ...filter, ...page })
  for await (const slice of slicesToScan(db, filter, page)) {
    for (const hit of select.all({ ...filter, ...slice }).toSorted(newestFirst)) {
      if (hits.size < limit) await consider(hit)
    }
    if (hits.size === limit) break
  }
  for (const hit of running) await consider(hit)
  return [...hits].toSorted(newestFirst).slice(0, limit)
}

function newestFirst([, a]: Hit, [, b]: Hit): number {
  return b - a
}

function readTasks(core: Core, ids: readonly string[]): Task[] {
  const agents = namesOf(core, 'Agent')
  const running = new Map(
    core.db
      .prepare<[], [string, number]>(
        `SELECT task_id, count(*) FROM untallied CROSS JOIN calls ON id = call_id
         WHERE outcome IS NULL GROUP BY task_id`,
      )
      .raw()
      .all(),
  )
  return core.db
    .prepare<[string], TaskCounts & { first_tool_name: string | null }>(
      `SELECT tasks.*, coalesce(nullif(model_name, ''), nullif(native_name, '')) AS first_tool_name
       FROM json_each(?) AS wanted CROSS JOIN tasks ON tasks.id = wanted.value
       LEFT JOIN calls ON calls.id = first_call
       LEFT JOIN call_subjects ON call_subjects.id = subject_id`,
    )
    .all(JSON.stringify(ids))
    .map(({ first_call, last_call, finished, ...task }) => ({
      ...task,
      agent_name: agents.get(task.agent_id) ?? task.agent_id,
      started_at: timestamp(startOf(first_call)),
      last_call_at: timestamp(startOf(last_call)),
      calls: finished + (running.get(task.id) ?? 0),
      running: running.get(task.id) ?? 0,
    }))
}

export async function listTasks(core: Core, query: CallQuery): Promise<Output<'tasks.list'>> {
  const search = searchOf(core, query)
  await tally(core)
  const { agent_id: _agent, task_id: _task, ...aboutCalls } = search.filter
  const hits =
    callConditions(aboutCalls).length === 0 && query.until === undefined
      ? newestTasks(core.db, search.filter, search.page, query.limit + 1)
      : await tasksWithMatch(core.db, search, query.limit + 1)
  const { next_cursor } = pageOf(
    hits.map(([, callId]) => callId),
    query.limit,
  )
  return {
    tasks: readTasks(
      core,
      hits.slice(0, query.limit).map(([id]) => id),
    ),
    next_cursor,
  }
}
