import type { Database } from 'better-sqlite3'
import type { Failure } from '../../../../shared/contract/checks.ts'
import type { Report } from '../../../../shared/contract/report.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { MINUTE, timestamp } from '../../../../shared/time.ts'
import { mapInSlices } from '../../base/pacing.ts'
import { readLastFailure } from '../../tenant/sources/check-log.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Span } from '../timeline/intervals.ts'
import { stateReader } from '../timeline/past.ts'

export interface OutageDeps {
  db: Database
  sources: Sources
}

/** The longest that a failing Source goes between two Checks. */
const RETRY_GAP_MS = 17 * MINUTE

interface Outage extends Span {
  ms: number
  cause: Failure | null
}

export function timed({ since, until }: Span): Report['downtime'][number] {
  return { since: timestamp(since), until: timestamp(until), duration_ms: until - since }
}

export async function readOutages(
  deps: OutageDeps,
  period: Span,
  downtime: readonly Span[],
  endsNow: boolean,
): Promise<Report['outages']> {
  const { db, sources } = deps
  const statesOf = stateReader(db, period, downtime)
  const holders = db.prepare<object, { id: string; name: string }>(
    `SELECT id, name FROM agents WHERE id IN (
       SELECT agent_id FROM assignments
       WHERE source_id = @id AND since < @until AND (until IS NULL OR until > @since))
     ORDER BY name COLLATE NOCASE`,
  )

  function outagesOf({ id, name }: SourceRecord): Report['outages'] {
    const found: Outage[] = []
    let open: Outage | undefined
    for (const { state, ...span } of statesOf(id)) {
      // An outage goes on through our own downtime, but that time is not counted against it.
      if (state === 'not_running') continue
      const lapsed = state === 'expired' || state === 'not_observed'
      const cause = lapsed && readLastFailure(db, id, span.since - RETRY_GAP_MS, span.until)
      const ms = span.until - span.since
      // Waiting for the first Check after adding, starting or waking is no outage.
      if (!lapsed || (!cause && ms <= LIMITS.commandStartMs + LIMITS.checkMs)) open = undefined
      else if (open)
        Object.assign(open, { until: span.until, ms: open.ms + ms, ...(cause && { cause }) })
      else found.push((open = { ...span, ms, cause: cause || null }))
    }
    return found.map(({ ms, cause, ...span }) => ({
      source_id: id,
      source_name: name,
      ...timed(span),
      duration_ms: ms,
      ongoing: endsNow && span.until === period.until,
      cause,
      agents: holders.all({ id, ...span }),
    }))
  }

  const outages = (await mapInSlices(sources.ever(), outagesOf)).flat()
  return outages.sort((a, b) => Date.parse(b.since) - Date.parse(a.since))
}
