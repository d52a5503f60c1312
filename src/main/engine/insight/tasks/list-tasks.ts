import type { Database } from 'better-sqlite3'
import type { Handlers, Output } from '../../../../shared/contract/index.ts'
import type { CallQuery, RecordedSession, Task } from '../../../../shared/contract/tasks.ts'
import { timestamp } from '../../../../shared/time.ts'
import { startOf } from '../../live/calls/call-id.ts'
import { searchOf } from '../call-queries/call-filter.ts'
import { pageOf, WAITING_SQL, withSession } from '../call-queries/read-calls.ts'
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
  const unfinished = new Map(
    db
      .prepare<[], { task_id: string; running: number; waiting: number }>(
        `SELECT task_id, count(*) AS running, sum(${WAITING_SQL}) AS waiting
         FROM untallied CROSS JOIN calls ON id = call_id WHERE outcome IS NULL GROUP BY task_id`,
      )
      .all()
      .map((row) => [row.task_id, row]),
  )
  return db
    .prepare<[string], TaskCounts & RecordedSession & { first_tool_name: string | null }>(
      `SELECT tasks.*, client_name, client_version, folder, coalesce(
         nullif(calls.read_name, ''), nullif(native_name, ''), nullif(model_name, '')
       ) AS first_tool_name
       FROM json_each(?) AS wanted CROSS JOIN tasks ON tasks.id = wanted.value
       LEFT JOIN calls ON calls.id = first_call
       LEFT JOIN call_subjects ON call_subjects.id = calls.subject_id
       LEFT JOIN calls AS newest ON newest.id = tasks.last_call
       LEFT JOIN client_sessions ON client_sessions.id = newest.session_id`,
    )
    .all(JSON.stringify(ids))
    .map(({ first_call, last_call, finished, ...task }) => {
      const { running = 0, waiting = 0 } = unfinished.get(task.id) ?? {}
      return {
        ...withSession(task),
        agent_name: agents.get(task.agent_id) ?? task.agent_id,
        started_at: timestamp(startOf(first_call)),
        last_call_at: timestamp(startOf(last_call)),
        calls: finished + running,
        running,
        waiting,
      }
    })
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
