import type { Report } from '../../shared/contract/report.ts'
import { counted } from '../../shared/text.ts'
import { formatDuration } from '../../shared/words/durations.ts'
import { recordGaps, type ReportPart } from '../../shared/words/report.ts'
import { type TextColumn, fields, table } from '../table.ts'
import { lines, paint, type Text } from '../text.ts'
import { localTime } from '../time.ts'

function section<Row>(
  title: string,
  rows: readonly Row[],
  columns: TextColumn<Row>[],
): Text | false {
  return rows.length > 0 && lines('', paint('strong', title), table(rows, columns))
}

function timeIn(periods: readonly { duration_ms: number }[], noun: string): string | undefined {
  if (periods.length === 0) return undefined
  const total = periods.reduce((sum, period) => sum + period.duration_ms, 0)
  return `${counted(periods.length, noun)}, ${formatDuration(total)} in all`
}

export function reportView(report: Report): Text {
  const { outages, downtime, catalog_changes: changes, failures } = report
  const gapsOf = (part: ReportPart): string[] => recordGaps(report, part, localTime)
  const none = (part: ReportPart): string =>
    report.on_record ? `none${gapsOf(part).length > 0 ? ' on record' : ''}` : 'no record'
  const breaking = changes.filter((change) => change.breaking > 0).length
  return lines(
    fields({
      Period: `${localTime(report.since)} to ${localTime(report.until)}`,
      Outages: timeIn(outages, 'outage') ?? none('outages'),
      'Toolwatch not running': timeIn(downtime, 'time') ?? none('downtime'),
      'Catalog changes':
        changes.length > 0
          ? `${changes.length}, of which ${breaking} breaking`
          : none('catalog_changes'),
      'Calls that did not succeed': failures.reduce((sum, { count }) => sum + count, 0),
      'Safety blocks': report.safety_blocks,
      'Unknown Outcomes to review': report.unreviewed_unknowns,
    }),
    ...new Set([...gapsOf('outages'), ...gapsOf('catalog_changes')]),
    section('Outages', outages, [
      { title: 'Source', cell: (row) => row.source_name },
      { title: 'From', cell: (row) => localTime(row.since) },
      {
        title: 'For',
        cell: (row) => formatDuration(row.duration_ms) + (row.ongoing ? ', ongoing' : ''),
      },
      {
        title: 'Tools withheld',
        cell: (row) => (row.withheld_ms > 0 ? formatDuration(row.withheld_ms) : null),
      },
      { title: 'Agents', cell: (row) => row.agents.map(({ name }) => name).join(', ') || null },
      { title: 'Cause', cell: (row) => row.cause && `${row.cause.stage}: ${row.cause.message}` },
    ]),
    section('Toolwatch not running', downtime, [
      { title: 'From', cell: (row) => localTime(row.since) },
      { title: 'For', cell: (row) => formatDuration(row.duration_ms) },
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
