import type { Analytics, AnalyticsQuery } from '../../../shared/contract/analytics.ts'
import { timestamp } from '../../../shared/time.ts'
import type { Core } from '../core.ts'
import { rankGroups, splitByReason } from './breakdown.ts'
import { addAll } from './cells.ts'
import type { Cells } from './cells.ts'
import { figuresOf } from './figures.ts'
import { periodCounter } from './period-counter.ts'
import { questionOf } from './question.ts'
import { GROUPINGS } from './rollup-reader.ts'
import { countOverTime } from './series.ts'

export async function queryAnalytics(core: Core, query: AnalyticsQuery): Promise<Analytics> {
  const { by, limit } = query
  const { filter, period, rounded } = await questionOf(core, query)
  const grouping = by === undefined || by === 'reason' ? GROUPINGS.none : GROUPINGS[by]
  const [groups, series] = await Promise.all([
    periodCounter(core.db, filter, grouping)(period),
    query.over_time ? countOverTime(core.db, filter, period, query.time_zone) : undefined,
  ])
  const total: Cells = new Map()
  for (const cells of groups.values()) addAll(total, cells)
  return {
    since: timestamp(period.since),
    until: timestamp(period.until),
    rounded_to_hours: rounded,
    total: figuresOf(total),
    ...(by === undefined
      ? { groups: [], group_count: 0 }
      : rankGroups(core, by === 'reason' ? splitByReason(total) : groups, by, limit)),
    ...(series && { series }),
  }
}
