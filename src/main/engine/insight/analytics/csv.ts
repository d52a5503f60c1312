import { stringify } from 'csv-stringify/sync'
import type { Analytics, AnalyticsQuery } from '../../../../shared/contract/analytics.ts'
import { COUNTED_OUTCOMES } from '../../../../shared/domain.ts'
import { localStart, zoneOffset } from './local-time.ts'

const FIGURES = ['calls', ...COUNTED_OUTCOMES, 'confirmed_success_rate', 'p50_ms', 'p95_ms']
const OF_A_TOOL = ['source_id', 'source_name', 'native_tool_name']

/** The rows, and the columns that say what each row is about. */
function layoutOf(
  { by, total, groups, series }: Analytics,
  timeZone: string | undefined,
): [object[], string[]] {
  if (by) return [groups, ['key', 'name', ...(by === 'tool' ? OF_A_TOOL : [])]]
  if (!series) return [[total], []]
  const offsetAt = zoneOffset(timeZone)
  const rows = series.points.map((point) => ({
    local_date: localStart(Date.parse(point.since), series.step, offsetAt),
    ...point,
  }))
  return [rows, ['local_date']]
}

export function analyticsCsv(analytics: Analytics, { time_zone }: AnalyticsQuery): string {
  const { since, until } = analytics
  const [rows, leading] = layoutOf(analytics, time_zone)
  return stringify(
    rows.map((row) => ({ since, until, ...row })),
    {
      columns: [...leading, 'since', 'until', ...FIGURES],
      header: true,
      // An Agent can call any name, and a spreadsheet would run one that starts like a formula.
      escape_formulas: true,
      quoted_match: /[\r\n\t;]/,
    },
  )
}
