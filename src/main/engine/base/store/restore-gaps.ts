import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { MINUTE } from '../../../../shared/time.ts'

interface Gap {
  since: Instant
  until: Instant
}

/** A restored database knows nothing from its latest record until `at`, the time of the restore. */
export function recordRestoreGap(db: Database, at: Instant): void {
  // A running engine notes its uptime only every few seconds, so its last Check may be later.
  db.exec(`UPDATE uptime SET until = max(until, coalesce((
    SELECT max(at) FROM (SELECT observed_at AS at FROM sources UNION ALL SELECT created_at FROM sources)
    WHERE at < uptime.until + ${MINUTE}), 0)) WHERE id = (SELECT max(id) FROM uptime)`)
  db.prepare(
    `INSERT INTO restore_gaps SELECT * FROM (
       SELECT max(at) AS since, @at FROM (
         SELECT until AS at FROM uptime UNION ALL SELECT until FROM restore_gaps
         UNION ALL SELECT observed_at FROM sources UNION ALL SELECT created_at FROM sources))
     WHERE since < @at`,
  ).run({ at })
}

/** The parts of a period that a restore left without a record, in order. */
export function readRestoreGaps(db: Database, { since, until }: Gap): Gap[] {
  return db
    .prepare<Gap, Gap>(
      `SELECT max(since, @since) AS since, min(until, @until) AS until FROM restore_gaps
       WHERE restore_gaps.since < @until AND restore_gaps.until > @since ORDER BY 1`,
    )
    .all({ since, until })
}
