import type { AnalyticsQuery } from '../../../shared/contract/analytics.ts'
import type { Instant } from '../../../shared/domain.ts'
import { HOUR } from '../../../shared/time.ts'
import type { Core } from '../core.ts'
import type { Period } from './buckets.ts'
import { horizonOf } from './horizon.ts'
import { startOfLocalHour, zoneOffset } from './local-time.ts'
import { subjectFilter } from './subject-filter.ts'
import type { SubjectFilter } from './subject-filter.ts'
import { tally } from './tally.ts'

export interface Question {
  filter: SubjectFilter
  period: Period
  rounded: boolean
}

/** Tallies, and then settles which Calls a query is about. */
export async function questionOf(
  core: Core,
  query: Omit<AnalyticsQuery, 'over_time'>,
): Promise<Question> {
  const filter = subjectFilter(core, query)
  await tally(core)

  // One past now, so that a Call begun in this very millisecond counts.
  const until = query.until ?? Math.max(core.clock.now() + 1, query.since ?? 0)
  const since = query.since ?? until - Math.round(query.last_hours * HOUR)

  const horizon = horizonOf(core.db)
  const isGone = (at: Instant): boolean => at > 0 && at < horizon && since < until
  const hourOf = (at: Instant): Instant => startOfLocalHour(at, zoneOffset(query.time_zone))
  const period = {
    since: isGone(since) ? hourOf(since) : since,
    until: isGone(until) ? hourOf(until + HOUR - 1) : until,
  }
  return { filter, period, rounded: period.since !== since || period.until !== until }
}
