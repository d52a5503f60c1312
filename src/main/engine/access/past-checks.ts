import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../shared/domain.ts'
import type { Observation } from '../checks/freshness.ts'

/** The last successful Check of a Source that had ended by `at`. */
export function lastSuccessBy(
  db: Database,
  sourceId: string,
  at: Instant,
): Observation | undefined {
  return db
    .prepare<[string, Instant], Observation>(
      `SELECT finished_at AS at, tool_count AS toolCount FROM checks
       WHERE source_id = ? AND finished_at <= ? AND version_id IS NOT NULL
       ORDER BY finished_at DESC LIMIT 1`,
    )
    .get(sourceId, at)
}
