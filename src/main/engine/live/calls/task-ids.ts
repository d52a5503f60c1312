import type { Database } from 'better-sqlite3'
import { LRUCache } from 'lru-cache'
import type { Instant } from '../../../../shared/domain.ts'
import { MINUTE } from '../../../../shared/time.ts'
import { firstIdAt, startOf } from './call-id.ts'

const IDLE_GAP_MS = 5 * MINUTE
const REMEMBERED = 10_000
const TRACEPARENT = /^[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}/

export interface OpenTask {
  id: string
  /** The start or end of its latest Call. */
  activeAt: Instant
}

/** What a caller says about where a Call belongs. */
export interface TaskHints {
  traceparent?: string | undefined
  session?: string | undefined
}

/** Groups an Agent's Calls by trace id, else by MCP session or Agent with an idle gap. */
export class TaskIds {
  readonly #db: Database
  readonly #open = new LRUCache<string, OpenTask>({ max: REMEMBERED })

  constructor(db: Database) {
    this.#db = db
  }

  taskOf(callId: number, agentId: string, { traceparent, session }: TaskHints): OpenTask {
    const now = startOf(callId)
    const traceId = traceparent && TRACEPARENT.exec(traceparent)?.[1]
    if (traceId) return { id: `${traceId}-${agentId.slice(0, 8)}`, activeAt: now }

    const key = session ?? agentId
    const open = this.#open.get(key)
    let task = open ?? (session ? undefined : this.#lastRecorded(agentId, now))
    if (!task || Math.abs(now - task.activeAt) >= IDLE_GAP_MS)
      task = { id: String(callId), activeAt: now }
    task.activeAt = now
    if (task !== open) this.#open.set(key, task)
    return task
  }

  /** So that neither a restart nor a run of one-off commands splits a Task. */
  #lastRecorded(agentId: string, now: Instant): OpenTask | undefined {
    const last = this.#db
      .prepare<[number, string], { id: number; task_id: string }>(
        `SELECT calls.id, task_id FROM calls CROSS JOIN call_subjects s ON s.id = subject_id
         WHERE calls.id >= ? AND agent_id = ? AND task_id NOT LIKE '%-%' ORDER BY calls.id DESC LIMIT 1`,
      )
      .get(firstIdAt(now - IDLE_GAP_MS), agentId)
    return last && { id: last.task_id, activeAt: startOf(last.id) }
  }
}
