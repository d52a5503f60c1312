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

/** When the first of the Checks that have failed since the last success ended. */
export function readFailingSince(db: Database, sourceId: string): Instant | undefined {
  const newestFirst = db.prepare<[string], { at: Instant; versionId: number | null }>(
    `SELECT finished_at AS at, version_id AS versionId FROM checks WHERE source_id = ?
     ORDER BY finished_at DESC, id DESC`,
  )
  let since: Instant | undefined
  for (const { at, versionId } of newestFirst.iterate(sourceId)) {
    if (versionId !== null) break
    since = at
  }
  return since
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

function latestFailure(
  db: Database,
  sourceId: string,
  at: Instant,
  among: string,
): Failure | undefined {
  const json = db
    .prepare<[string, Instant], string | null>(
      `SELECT failure_json FROM checks WHERE source_id = ? AND finished_at <= ? AND ${among}
       ORDER BY finished_at DESC, id DESC LIMIT 1`,
    )
    .pluck()
    .get(sourceId, at)
  return json ? (JSON.parse(json) as Failure) : undefined
}

/** Why the Source was failing at `at`. Undefined if its latest Check by then had succeeded. */
export function readFailureAt(db: Database, sourceId: string, at: Instant): Failure | undefined {
  return latestFailure(db, sourceId, at, 'TRUE')
}

/** Why the latest Check that failed by `at` did so, whatever came after it. */
export function readLastFailure(db: Database, sourceId: string, at: Instant): Failure | undefined {
  return latestFailure(db, sourceId, at, 'version_id IS NULL')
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
