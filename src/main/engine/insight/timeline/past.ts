import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { MINUTE, SECOND } from '../../../../shared/time.ts'
import { HISTORY_LIMITS } from '../../../../shared/words/history.ts'
import { readRestoreGaps } from '../../base/store/restore-gaps.ts'
import type { Checks } from '../../live/checks/checks.ts'
import { readDroppedHistory } from '../../tenant/catalog/history-size.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import { bySince, gapsIn, stateSpans, withoutRecord } from './intervals.ts'
import type { SourcePast, Span, StateSpan } from './intervals.ts'

/** A running engine's record of its uptime trails the present by less than this. */
const UPTIME_LAG_MS = MINUTE

/** The part of a period that Checks and uptime are kept for. It may be empty. */
export function partOnRecord({ since, until }: Span, now: Instant): Span {
  return { since: Math.max(since, now - HISTORY_LIMITS.ms), until: Math.min(until, now) }
}

/** When no engine was running and awake. Time that is not on record is not downtime. */
export function readDowntime(db: Database, asked: Span, now: Instant): Span[] {
  const period = partOnRecord(asked, now)
  const uptime = db
    .prepare<[Instant, Instant], Span>(
      'SELECT since, until FROM uptime WHERE until >= ? AND since < ? ORDER BY since',
    )
    .all(period.since - UPTIME_LAG_MS, period.until)
  const last = uptime.at(-1)
  if (last && now - last.until < UPTIME_LAG_MS) last.until = Math.max(last.until, now)
  // Opening the restored database takes a moment, which is no downtime.
  const restores = readRestoreGaps(db, period).map((gap) => ({ ...gap, until: gap.until + SECOND }))
  return gapsIn(period, [...uptime, ...restores].sort(bySince))
}

interface Asked extends Span {
  id: string
}

/**
 * Gives a reader of any Source's states over `period`, which must end no later than now. They start
 * when the Source was added, if that is later.
 */
export function stateReader(
  deps: { db: Database; checks: Checks },
  period: Span,
  downtime: readonly Span[],
  now: Instant,
): (source: SourceRecord) => StateSpan[] {
  const { db } = deps
  const sourceRow = db.prepare<[string], { created_at: Instant }>(
    'SELECT created_at FROM sources WHERE id = ?',
  )
  // A Source's own rows lie scattered among all the others', so the index alone answers this,
  // except for the Checks whose catalog version has been dropped.
  const found = `CASE
    WHEN version_id IS NULL THEN 'failure'
    WHEN version_id IN (SELECT id FROM catalog_versions WHERE source_id = @id AND tool_count > 0)
      THEN 'tools'
    ELSE iif(tool_count > 0, 'tools', 'no_tools') END`
  const lastSuccess = db.prepare<Asked, SourcePast['checks'][number]>(
    `SELECT finished_at AS at, ${found} AS found FROM checks
     WHERE source_id = @id AND version_id IS NOT NULL AND finished_at <= @since
     ORDER BY finished_at DESC, id DESC LIMIT 1`,
  )
  // Checks are pruned, but a catalog version from before the period still proves an observation.
  const firstVersion = db.prepare<Asked, SourcePast['checks'][number]>(
    `SELECT at, iif(tool_count > 0, 'tools', 'no_tools') AS found FROM catalog_versions
     WHERE source_id = @id AND at < @since ORDER BY at LIMIT 1`,
  )
  const checks = db.prepare<Asked, SourcePast['checks'][number]>(
    `SELECT finished_at AS at, ${found} AS found FROM checks
     WHERE source_id = @id AND finished_at < @until AND finished_at >= coalesce((
       SELECT max(finished_at) FROM checks WHERE source_id = @id AND finished_at <= @since), @since)
     ORDER BY finished_at, id`,
  )
  const disabled = db.prepare<Asked, Span>(
    `SELECT since, until FROM (
       SELECT at AS since, lead(at, 1, @until) OVER (ORDER BY at, id) AS until, enabled, status
       FROM source_states WHERE source_id = @id)
     WHERE NOT enabled OR status != 'live' ORDER BY since`,
  )

  return (source) => {
    const { id } = source
    const start = Math.max(period.since, sourceRow.get(id)?.created_at ?? period.until)
    const kept = Math.max(partOnRecord(period, now).since, readDroppedHistory(db, id).checksBefore)
    const since = Math.min(Math.max(start, kept), period.until)
    const asked = { id, since, until: period.until }
    const before = lastSuccess.get(asked) ?? firstVersion.get(asked)
    const spans = stateSpans(asked, {
      checks: [...(before ? [before] : []), ...checks.all(asked)],
      downtime,
      disabled: disabled.all(asked),
      needsClient: deps.checks.needsClient(source),
    })
    const dropped = since > start ? [{ since: start, until: since }] : []
    return withoutRecord(spans, [...dropped, ...readRestoreGaps(db, asked)])
  }
}
