import type { Report } from '../../../shared/contract/report.ts'
import { LIMITS } from '../../../shared/limits.ts'
import { MINUTE, timestamp } from '../../../shared/time.ts'
import { readLastFailure } from '../checks/check-log.ts'
import type { Core } from '../core.ts'
import { mapInSlices } from '../slices.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { Span } from '../timeline/intervals.ts'
import { stateReader } from '../timeline/past.ts'

/** The longest that a failing Source goes between two Checks. */
const RETRY_GAP_MS = 17 * MINUTE

export function timed({ since, until }: Span): Report['downtime'][number] {
  return { since: timestamp(since), until: timestamp(until), duration_ms: until - since }
}

export async function readOutages(
  core: Core,
  period: Span,
  downtime: readonly Span[],
  endsNow: boolean,
): Promise<Report['outages']> {
  const { db, sources } = core
  const statesOf = stateReader(db, period, downtime)
  const holders = db.prepare<object, { id: string; name: string }>(
    `SELECT id, name FROM agents WHERE id IN (
       SELECT agent_id FROM assignments
       WHERE source_id = @id AND since < @until AND (until IS NULL OR until > @since))
     ORDER BY name COLLATE NOCASE`,
  )

  function outagesOf({ id, name }: SourceRecord): Report['outages'] {
    return statesOf(id).flatMap(({ state, ...span }) => {
      if (state !== 'expired' && state !== 'not_observed') return []
      const cause = readLastFailure(db, id, span.since - RETRY_GAP_MS, span.until) ?? null
      // Waiting for the first Check after adding, starting or waking is no outage.
      if (!cause && span.until - span.since <= LIMITS.commandStartMs + LIMITS.checkMs) return []
      const ongoing = endsNow && span.until === period.until
      const agents = holders.all({ id, ...span })
      return [{ source_id: id, source_name: name, ...timed(span), ongoing, cause, agents }]
    })
  }

  const outages = (await mapInSlices(sources.ever(), outagesOf)).flat()
  return outages.sort((a, b) => Date.parse(b.since) - Date.parse(a.since))
}
