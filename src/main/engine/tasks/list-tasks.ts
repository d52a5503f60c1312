import type { Output } from '../../../shared/contract/index.ts'
import type { CallQuery, Task } from '../../../shared/contract/tasks.ts'
import { timestamp } from '../../../shared/time.ts'
import { namesOf } from '../analytics/subject-filter.ts'
import { tally } from '../analytics/tally.ts'
import { startOf } from '../calls/call-id.ts'
import type { Core } from '../core.ts'
import { searchOf } from './call-search.ts'
import { findTasks } from './find-tasks.ts'
import { pageOf } from './read-calls.ts'
import type { TaskCounts } from './task-counts.ts'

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
  const hits = await findTasks(core.db, search, query.limit + 1)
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
