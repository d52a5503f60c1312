import type { Database } from 'better-sqlite3'
import type { AnalyticsQuery } from '../../../../shared/contract/analytics.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { HOUR } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Period } from '../tally/buckets.ts'
import { horizonOf } from '../tally/call-ranges.ts'
import { subjectFilter } from '../tally/subject-filter.ts'
import type { SubjectFilter } from '../tally/subject-filter.ts'
import type { Tally } from '../tally/tally.ts'
import { startOfLocalHour, zoneOffset } from './local-time.ts'

export interface AnalyticsDeps {
  db: Database
  clock: Clock
  tally: Tally
  sources: Sources
  catalog: Catalog
}

export interface SettledQuery {
  filter: SubjectFilter
  period: Period
  rounded: boolean
}

/** Tallies, and then settles which Calls a query is about. */
export async function questionOf(
  deps: AnalyticsDeps,
  query: Omit<AnalyticsQuery, 'over_time'>,
): Promise<SettledQuery> {
  const filter = subjectFilter(deps.db, query)
  await deps.tally.catchUp()

  // One past now, so that a Call begun in this very millisecond counts.
  const until = query.until ?? Math.max(deps.clock.now() + 1, query.since ?? 0)
  const since = query.since ?? until - Math.round(query.last_hours * HOUR)

  const horizon = horizonOf(deps.db)
  const isGone = (at: Instant): boolean => at > 0 && at < horizon && since < until
  const hourOf = (at: Instant): Instant => startOfLocalHour(at, zoneOffset(query.time_zone))
  const period = {
    since: isGone(since) ? hourOf(since) : since,
    until: isGone(until) ? hourOf(until + HOUR - 1) : until,
  }
  return { filter, period, rounded: period.since !== since || period.until !== until }
}
