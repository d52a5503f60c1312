import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { MINUTE } from '../../../../shared/time.ts'
import { gapsIn, stateSpans } from './intervals.ts'
import type { SourcePast, Span, StateSpan } from './intervals.ts'

/** A running engine's record of its uptime trails the present by less than this. */
const UPTIME_LAG_MS = MINUTE

/** When no engine was running and awake, in a period that ends no later than `now`. */
export function readDowntime(db: Database, period: Span, now: Instant): Span[] {
  const uptime = db
    .prepare<[Instant, Instant], Span>(
      'SELECT since, until FROM uptime WHERE until >= ? AND since < ? ORDER BY since',
    )
    .all(period.since - UPTIME_LAG_MS, period.until)
  const last = uptime.at(-1)
  if (last && now - last.until < UPTIME_LAG_MS) last.until = now
  return gapsIn(period, uptime)
}

interface Asked extends Span {
  id: string
}

/**
 * Gives a reader of any Source's states over `period`, which must end no later than now. They start
 * when the Source was added, if that is later.
 */
export function stateReader(
  db: Database,
  period: Span,
  downtime: readonly Span[],
): (sourceId: string) => StateSpan[] {
  const sourceRow = db.prepare<[string], { created_at: Instant }>(
    'SELECT created_at FROM sources WHERE id = ?',
  )
  // The index alone answers this. A Source's own rows lie scattered among all the others'.
  const successes = db.prepare<Asked, SourcePast['successes'][number]>(
    `SELECT finished_at AS at, version_id IN (
       SELECT id FROM catalog_versions WHERE source_id = @id AND tool_count = 0) AS empty
     FROM checks
     WHERE source_id = @id AND version_id IS NOT NULL AND finished_at < @until
       AND finished_at >= coalesce((
         SELECT max(finished_at) FROM checks
         WHERE source_id = @id AND version_id IS NOT NULL AND finished_at <= @since), @since)
     ORDER BY finished_at`,
  )
  // Checks are pruned, but a catalog version from before the period still proves an observation.
  const firstVersion = db.prepare<Asked, SourcePast['successes'][number]>(
    `SELECT at, tool_count = 0 AS empty FROM catalog_versions
     WHERE source_id = @id AND at < @since ORDER BY at LIMIT 1`,
  )
  const disabled = db.prepare<Asked, Span>(
    `SELECT since, until FROM (
       SELECT at AS since, lead(at, 1, @until) OVER (ORDER BY at, id) AS until, enabled, status
       FROM source_states WHERE source_id = @id)
     WHERE NOT enabled OR status != 'live' ORDER BY since`,
  )

  return (id) => {
    const since = Math.max(period.since, sourceRow.get(id)?.created_at ?? period.until)
    const asked = { id, since, until: period.until }
    return stateSpans(asked, {
      successes: [...firstVersion.all(asked), ...successes.all(asked)],
      downtime,
      disabled: disabled.all(asked),
    })
  }
}
