import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { deleteInBatches } from './batches.ts'
import type { Steps } from './batches.ts'

function sourceIds(db: Database): string[] {
  return db.prepare<[], string>('SELECT id FROM sources').pluck().all()
}

/** Keeps each Source's latest Check and its latest successful one, however old. */
export function* pruneChecks(db: Database, cutoff: Instant): Steps {
  const latest = (condition: string): string =>
    `(SELECT id FROM checks WHERE source_id = @source AND ${condition}
      ORDER BY finished_at DESC, id DESC LIMIT 1)`
  const sql = `DELETE FROM checks WHERE source_id = @source AND finished_at < @cutoff
    AND id IS NOT ${latest('TRUE')} AND id IS NOT ${latest('version_id IS NOT NULL')}`
  for (const source of sourceIds(db)) yield* deleteInBatches(db, sql, { source, cutoff })
}

const TABLES_WITH_UNTIL = [
  'approvals',
  'assignments',
  'switched_off',
  'offers',
  'rules',
  'pauses',
  'uptime',
]

/** The row of a Source's history that holds at the cutoff. It stays, and those before it go. */
function inForce(table: string): string {
  return `(SELECT id FROM ${table} WHERE source_id = @source AND at <= @cutoff
    ORDER BY at DESC, id DESC LIMIT 1)`
}

/** Removes what had stopped holding by `cutoff`, so that every later moment can still be explained. */
export function* pruneHistory(db: Database, cutoff: Instant): Steps {
  for (const table of TABLES_WITH_UNTIL) {
    yield* deleteInBatches(db, `DELETE FROM ${table} WHERE until < @cutoff`, { cutoff })
  }
  // One at a time, since each takes up to 4,096 rows of Tools with it.
  const removeVersion = db.prepare(
    `DELETE FROM catalog_versions WHERE source_id = @source AND at <= @cutoff
     AND id != ${inForce('catalog_versions')}
     AND id IS NOT (SELECT version_id FROM sources WHERE id = @source)
     AND NOT EXISTS (
       SELECT 1 FROM checks WHERE source_id = @source AND version_id = catalog_versions.id)
     LIMIT 1`,
  )
  const states = `DELETE FROM source_states WHERE source_id = @source AND at <= @cutoff
    AND id != ${inForce('source_states')}`
  for (const source of sourceIds(db)) {
    yield* deleteInBatches(db, states, { source, cutoff })
    while (removeVersion.run({ source, cutoff }).changes > 0) yield
  }
}
