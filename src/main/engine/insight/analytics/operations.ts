import type { analyticsContract } from '../../../../shared/contract/analytics.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import { timestamp } from '../../../../shared/time.ts'
import { cellsAt, countWhere, meaningOf } from '../tally/cells.ts'
import { GROUPINGS, toolOfKey } from '../tally/rollup-reader.ts'
import { figuresOf } from './figures.ts'
import { periodCounter } from './period-counter.ts'
import { queryAnalytics } from './query.ts'
import { questionOf, type AnalyticsDeps } from './question.ts'

export function analyticsOperations(deps: AnalyticsDeps): Handlers<typeof analyticsContract> {
  return {
    'analytics.query': (query) => queryAnalytics(deps, query),

    async 'analytics.csv'(query) {
      const { analyticsCsv } = await import('./csv.ts')
      return { csv: analyticsCsv(await queryAnalytics(deps, query), query) }
    },

    async 'analytics.toolSuccess'({ agent }) {
      const query = { agent, last_hours: 7 * 24, playground: false }
      const { filter, period } = await questionOf(deps, query)
      const groups = await periodCounter(deps.db, filter, {
        ...GROUPINGS.tool,
        durations: false,
      })(period)
      groups.delete('')
      const tools = [...groups].map(([key, cells]) => {
        const { succeeded, failed, confirmed_success_rate } = figuresOf(cells)
        return { ...toolOfKey(key), succeeded, failed, confirmed_success_rate }
      })
      return {
        since: timestamp(period.since),
        until: timestamp(period.until),
        tools,
      }
    },

    async 'analytics.safetyBlocks'(query) {
      const { filter, period } = await questionOf(deps, query)
      const cells = cellsAt(
        await periodCounter(deps.db, filter, { ...GROUPINGS.none, durations: false })(period),
        '',
      )
      return { count: countWhere(cells, (cell) => meaningOf(cell)?.outcome === 'safety_blocked') }
    },
  }
}
