import type { Analytics, Figures, Group } from '../../shared/contract/analytics.ts'
import { COUNTED_OUTCOMES } from '../../shared/domain.ts'
import type { CountedOutcome } from '../../shared/domain.ts'
import { OUTCOME } from '../../shared/explanations.ts'
import { formatRate } from '../../shared/text.ts'
import { formatDuration } from '../../shared/words/durations.ts'
import { table } from '../table.ts'
import type { TextColumn } from '../table.ts'
import { lines, paint } from '../text.ts'
import type { Text } from '../text.ts'
import { localTime } from '../time.ts'

type Row = Omit<Group, 'key'>

const SHORT_TITLES: Partial<Record<CountedOutcome, string>> = {
  outcome_unknown: 'Unknown',
  cancelled_before_send: 'Cancelled',
}

function rate({ confirmed_success_rate }: Figures): string | null {
  return confirmed_success_rate === null ? null : formatRate(confirmed_success_rate)
}

function percentile(ms: number | null): string | null {
  return ms === null ? null : formatDuration(ms)
}

function summary(total: Figures): Text {
  const rows: [string, string | number | null][] = [
    ['Calls', total.calls],
    ...COUNTED_OUTCOMES.map((name): [string, number] => [OUTCOME[name].label, total[name]]),
    ['Confirmed success rate', rate(total)],
    ['Duration p50, about', percentile(total.p50_ms)],
    ['Duration p95, about', percentile(total.p95_ms)],
  ]
  return table(rows, [
    { title: 'Figure', cell: ([label]) => label },
    { title: 'Total', cell: ([, value]) => value },
  ])
}

const OF_A_TOOL: TextColumn<Row>[] = [
  { title: 'Source', cell: (row) => row.source_name ?? null },
  { title: 'Native name', cell: (row) => row.native_tool_name ?? null },
]

/** Leaves out the Outcomes that no Call had, so that the table fits a terminal. */
function breakdown(title: string, rows: Row[], total: Figures): Text {
  const outcomes = COUNTED_OUTCOMES.filter((name) => total[name] > 0).map(
    (name): TextColumn<Row> => ({
      title: SHORT_TITLES[name] ?? name,
      cell: (row) => row[name],
    }),
  )
  return table(
    [...rows, { ...total, name: 'Total' }],
    [
      { title, cell: (row) => row.name },
      ...(title === 'tool' ? OF_A_TOOL : []),
      { title: 'Calls', cell: (row) => row.calls },
      ...outcomes,
      { title: 'Success', cell: rate, align: 'right' },
      { title: 'p50', cell: (row) => percentile(row.p50_ms), align: 'right' },
      { title: 'p95', cell: (row) => percentile(row.p95_ms), align: 'right' },
    ],
  )
}

export function analyticsView(analytics: Analytics): Text {
  const { since, until, rounded_to_hours, total, by, groups, series } = analytics
  const rows = series?.points.map((point) => ({ ...point, name: localTime(point.since) })) ?? groups
  const confirmed = total.succeeded + total.failed
  return lines(
    paint('strong', `${localTime(since)} to ${localTime(until)}`),
    rounded_to_hours &&
      'Widened to whole hours, since the Calls of that time are no longer retained.',
    '',
    rows.length > 0 ? breakdown(by ?? 'From', rows, total) : summary(total),
    confirmed > 0 &&
      total.confirmed_success_rate === null &&
      paint('faint', '\nThe success rate needs 10 Calls that succeeded or failed.'),
  )
}
