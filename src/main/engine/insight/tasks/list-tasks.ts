import type { Database } from 'better-sqlite3'
import type { Handlers, Output } from '../../../../shared/contract/index.ts'
import type { CallQuery, Task } from '../../../../shared/contract/tasks.ts'
import { timestamp } from '../../../../shared/time.ts'
import { startOf } from '../../live/calls/call-id.ts'
import { searchOf } from '../call-queries/call-filter.ts'
import { pageOf } from '../call-queries/read-calls.ts'
import { namesOf } from '../tally/subject-filter.ts'
import type { Tally } from '../tally/tally.ts'
import type { TaskCounts } from '../tally/task-counts.ts'
import { findTasks } from './find-tasks.ts'

interface TaskListDeps {
  db: Database
  tally: Tally
}

function readTasks(db: Database, ids: readonly string[]): Task[] {
  const agents = namesOf(db, 'Agent')
  const running = new Map(
    db
      .prepare<[], [string, number]>(
        `SELECT task_id, count(*) FROM untallied CROSS JOIN calls ON id = call_id
         WHERE outcome IS NULL GROUP BY task_id`,
      )
      .raw()
      .all(),
  )
  return db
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

async function listTasks(deps: TaskListDeps, query: CallQuery): Promise<Output<'tasks.list'>> {
  const search = searchOf(deps.db, query)
  await deps.tally.catchUp()
  const hits = await findTasks(deps.db, search, query.limit + 1)
  const { next_cursor } = pageOf(
    hits.map(([, callId]) => callId),
    query.limit,
  )
  return {
    tasks: readTasks(
      deps.db,
      hits.slice(0, query.limit).map(([id]) => id),
    ),
    next_cursor,
  }
}

export function taskOperations(deps: TaskListDeps): Pick<Handlers, 'tasks.list'> {
  return { 'tasks.list': (query) => listTasks(deps, query) }
}
