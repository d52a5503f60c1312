import type { Database } from 'better-sqlite3'
import type { Outcome } from '../../../../shared/domain.ts'

/** A row of `tasks`, or what one batch adds to it. */
export interface TaskCounts {
  id: string
  agent_id: string
  first_call: number
  last_call: number
  finished: number
  succeeded: number
  failed: number
  outcome_unknown: number
}

/** Calls are added in the order of their ids. `outcome` is null for one that still runs. */
export function addToTask(
  tasks: Map<string, TaskCounts>,
  id: string,
  agentId: string,
  callId: number,
  outcome: Outcome | null,
): void {
  let task = tasks.get(id)
  if (!task) {
    const counts = { finished: 0, succeeded: 0, failed: 0, outcome_unknown: 0 }
    task = { id, agent_id: agentId, first_call: callId, last_call: callId, ...counts }
    tasks.set(id, task)
  }
  task.last_call = callId
  if (outcome !== null) task.finished++
  if (outcome === 'succeeded' || outcome === 'failed' || outcome === 'outcome_unknown') {
    task[outcome]++
  }
}

export function taskRow(db: Database, id: string): TaskCounts | undefined {
  return db.prepare<[string], TaskCounts>('SELECT * FROM tasks WHERE id = ?').get(id)
}

export function saveTasks(db: Database, tasks: Iterable<TaskCounts>): void {
  const upsert = db.prepare<TaskCounts>(
    `INSERT INTO tasks VALUES
       (@last_call, @id, @agent_id, @first_call, @finished, @succeeded, @failed, @outcome_unknown)
     ON CONFLICT (id) DO UPDATE SET
       last_call = max(last_call, excluded.last_call),
       first_call = min(first_call, excluded.first_call),
       finished = finished + excluded.finished,
       succeeded = succeeded + excluded.succeeded,
       failed = failed + excluded.failed,
       outcome_unknown = outcome_unknown + excluded.outcome_unknown`,
  )
  for (const task of tasks) upsert.run(task)
}
