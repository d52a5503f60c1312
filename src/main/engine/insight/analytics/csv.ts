import { stringify } from 'csv-stringify/sync'
import type { Analytics, AnalyticsQuery } from '../../../../shared/contract/analytics.ts'
import { COUNTED_OUTCOMES } from '../../../../shared/domain.ts'

const FIGURES = ['calls', ...COUNTED_OUTCOMES, 'confirmed_success_rate', 'p50_ms', 'p95_ms']

export function analyticsCsv(analytics: Analytics, { by }: AnalyticsQuery): string {
  const { since, until, total, groups, series } = analytics
  const rows = by ? groups : (series?.points ?? [total])
  return stringify(
    rows.map((row) => ({ since, until, ...row })),
    {
      columns: [...(by ? ['key', 'name'] : []), 'since', 'until', ...FIGURES],
      header: true,
      // An Agent can call any name, and a spreadsheet would run one that starts like a formula.
      escape_formulas: true,
      quoted_match: /[\r\n\t;]/,
    },
  )
}
