import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import type { AgentRecord } from './rows.ts'

/** Call this in the transaction that changes an Agent's search mode, with the mode that ends. */
export function recordSearchModeEnd(db: Database, id: string, was: boolean, at: Instant): void {
  db.prepare('INSERT INTO past_search_modes VALUES (NULL, ?, ?, ?)').run(id, at, Number(was))
}

/** Whether the Agent was in search mode at `at`. Undefined when there is no record of it. */
export function searchModeAt(db: Database, agent: AgentRecord, at: Instant): boolean | undefined {
  if (at < agent.createdAt) return false
  const mode = db
    .prepare<[string, Instant], number | null>(
      'SELECT search_mode FROM past_search_modes WHERE agent_id = ? AND until > ? ORDER BY id LIMIT 1',
    )
    .pluck()
    .get(agent.id, at)
  if (mode === undefined) return agent.searchMode
  return mode === null ? undefined : mode === 1
}
