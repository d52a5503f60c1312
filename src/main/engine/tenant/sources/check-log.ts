import type { Database } from 'better-sqlite3'
import type { CheckSummary, Failure, ServerInfo } from '../../../../shared/contract/checks.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Observation } from './freshness.ts'

export interface CheckRow {
  finished_at: number
  duration_ms: number
  tool_count: number
  protocol_version: string | null
  server_json: string | null
  warnings_json: string | null
  failure_json: string | null
}

export function summaryOf(row: CheckRow): CheckSummary {
  return {
    ok: row.failure_json === null,
    finished_at: timestamp(row.finished_at),
    duration_ms: row.duration_ms,
    protocol_version: row.protocol_version,
    server: JSON.parse(row.server_json ?? 'null') as ServerInfo | null,
    tool_count: row.tool_count,
    warnings: JSON.parse(row.warnings_json ?? '[]') as string[],
    failure: JSON.parse(row.failure_json ?? 'null') as Failure | null,
  }
}

export function readLastCheck(db: Database, sourceId: string): CheckSummary | undefined {
  const row = db
    .prepare<[string], CheckRow>(
      `SELECT * FROM checks
       WHERE id = (SELECT id FROM checks WHERE source_id = ? ORDER BY finished_at DESC, id DESC LIMIT 1)`,
    )
    .get(sourceId)
  return row && summaryOf(row)
}

export function writeCheck(
  db: Database,
  sourceId: string,
  check: CheckSummary,
  versionId: number | null,
): void {
  db.prepare('INSERT INTO checks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)').run(
    sourceId,
    Date.parse(check.finished_at),
    check.duration_ms,
    versionId,
    check.tool_count,
    check.protocol_version,
    check.server && JSON.stringify(check.server),
    check.warnings.length > 0 ? JSON.stringify(check.warnings) : null,
    check.failure && JSON.stringify(check.failure),
  )
}

/** Why the latest Check that failed between two times, both included, did so. */
export function readLastFailure(
  db: Database,
  sourceId: string,
  from: number,
  to: number,
): Failure | undefined {
  const json = db
    .prepare<[string, number, number], string>(
      `SELECT failure_json FROM checks
       WHERE source_id = ? AND finished_at BETWEEN ? AND ? AND version_id IS NULL
       ORDER BY finished_at DESC, id DESC LIMIT 1`,
    )
    .pluck()
    .get(sourceId, from, to)
  return json === undefined ? undefined : (JSON.parse(json) as Failure)
}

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
