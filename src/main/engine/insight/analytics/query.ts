import type { Analytics, AnalyticsQuery } from '../../../../shared/contract/analytics.ts'
import { timestamp } from '../../../../shared/time.ts'
import { addAll, isCounted } from '../tally/cells.ts'
import type { Cells, Groups } from '../tally/cells.ts'
import { GROUPINGS } from '../tally/rollup-reader.ts'
import { byCalls, describeGroups, largestFirst, splitByReason } from './breakdown.ts'
import { figuresOf } from './figures.ts'
import { periodCounter, periodReader } from './period-counter.ts'
import { type AnalyticsDeps, type SettledQuery, questionOf } from './question.ts'
import { countOverTime } from './series.ts'

interface Counted {
  total: Cells
  /** Most Calls first, within the limit. */
  groups: [string, Cells][]
  groupCount: number
}

function sumOf(groups: Groups): Cells {
  const total: Cells = new Map()
  for (const cells of groups.values()) addAll(total, cells)
  return total
}

/** Of many thousand Tools, only those that are shown have their durations read. */
async function countTopTools(
  { db }: AnalyticsDeps,
  { filter, period }: SettledQuery,
  by: 'tool' | 'name',
  limit: number,
): Promise<Counted> {
  const total = sumOf(
    await periodCounter(db, filter, { ...GROUPINGS.none, durations: true })(period),
  )
  const { keys, scopesOf, read } = periodReader(db, filter, { ...GROUPINGS[by], durations: false })
  const calls = keys.map(() => 0)
  await read(period, (group, cell, count) => {
    if (isCounted(cell)) calls[group] = (calls[group] ?? 0) + count
  })
  const fewestShown = Float64Array.from(calls).toSorted().at(-limit) ?? 0
  const largest = calls.flatMap((count, group) =>
    count < fewestShown ? [] : { key: keys[group] ?? '', calls: count },
  )
  const shown = new Set(
    byCalls(largest)
      .slice(0, limit)
      .map(({ key }) => key),
  )
  const subjectIdsJson = JSON.stringify(scopesOf(shown))
  const top = periodCounter(
    db,
    { ...filter, subjectIdsJson },
    { ...GROUPINGS[by], durations: true },
  )
  return {
    total,
    groups: largestFirst(await top(period)),
    groupCount: calls.filter(Boolean).length,
  }
}

async function count(
  deps: AnalyticsDeps,
  question: SettledQuery,
  { by, limit }: AnalyticsQuery,
): Promise<Counted> {
  if ((by === 'tool' || by === 'name') && limit !== undefined)
    return countTopTools(deps, question, by, limit)
  const grouping = by === undefined || by === 'reason' ? GROUPINGS.none : GROUPINGS[by]
  const counter = periodCounter(deps.db, question.filter, { ...grouping, durations: true })
  const groups = await counter(question.period)
  const total = sumOf(groups)
  const all = by === undefined ? [] : largestFirst(by === 'reason' ? splitByReason(total) : groups)
  return { total, groups: all.slice(0, limit), groupCount: all.length }
}

export async function queryAnalytics(
  deps: AnalyticsDeps,
  query: AnalyticsQuery,
): Promise<Analytics> {
  const question = await questionOf(deps, query)
  const { filter, period } = question
  const [{ total, groups, groupCount }, series] = await Promise.all([
    deps.tally.reading(() => count(deps, question, query)),
    query.over_time
      ? deps.tally.reading(() => countOverTime(deps.db, filter, period, query.time_zone))
      : undefined,
  ])
  return {
    since: timestamp(period.since),
    until: timestamp(period.until),
    rounded_to_hours: question.rounded,
    total: figuresOf(total),
    by: query.by ?? null,
    groups: query.by ? await describeGroups(deps, groups, query.by) : [],
    group_count: groupCount,
    ...(series && { series }),
  }
}
