import type { Report } from '../../shared/contract/report.ts'
import { counted } from '../../shared/text.ts'
import { type Column, fields, table } from '../table.ts'
import { lines, paint, type Text } from '../text.ts'
import { duration, localTime } from '../time.ts'

function section<Row>(title: string, rows: readonly Row[], columns: Column<Row>[]): Text | false {
  return rows.length > 0 && lines('', paint('strong', title), table(rows, columns))
}

function timeIn(periods: readonly { duration_ms: number }[], noun: string): string {
  const total = periods.reduce((sum, period) => sum + period.duration_ms, 0)
  return periods.length === 0
    ? 'none'
    : `${counted(periods.length, noun)}, ${duration(total)} in all`
}

export function reportView(report: Report): Text {
  const { outages, downtime, catalog_changes: changes, failures } = report
  return lines(
    fields({
      Period: `${localTime(report.since)} to ${localTime(report.until)}`,
      Outages: timeIn(outages, 'outage'),
      'Toolwatch not running': timeIn(downtime, 'time'),
      'Catalog changes': `${changes.length}, of which ${changes.filter(({ breaking }) => breaking > 0).length} breaking`,
      'Calls that did not succeed': failures.reduce((sum, { count }) => sum + count, 0),
      'Safety blocks': report.safety_blocks,
      'Unknown Outcomes to review': report.unreviewed_unknowns,
    }),
    section('Outages', outages, [
      { title: 'Source', cell: (row) => row.source_name },
      { title: 'From', cell: (row) => localTime(row.since) },
      { title: 'For', cell: (row) => duration(row.duration_ms) + (row.ongoing ? ', ongoing' : '') },
      { title: 'Agents', cell: (row) => row.agents.map(({ name }) => name).join(', ') || null },
      { title: 'Cause', cell: (row) => row.cause && `${row.cause.stage}: ${row.cause.message}` },
    ]),
    section('Toolwatch not running', downtime, [
      { title: 'From', cell: (row) => localTime(row.since) },
      { title: 'For', cell: (row) => duration(row.duration_ms) },
    ]),
    section('Catalog changes', changes, [
      { title: 'Source', cell: (row) => row.source_name },
      { title: 'When', cell: (row) => localTime(row.at) },
      ...(['added', 'removed', 'changed', 'breaking'] as const).map((title) => ({
        title,
        cell: (row: (typeof changes)[number]) => row[title],
      })),
    ]),
    section('Calls that did not succeed', failures, [
      { title: 'Reason', cell: (row) => row.name },
      { title: 'Calls', cell: (row) => row.count },
    ]),
  )
}
