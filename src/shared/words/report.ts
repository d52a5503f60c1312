import type { Report } from '../contract/report.ts'
import { HISTORY_SIZE } from './history.ts'

export type ReportPart = 'outages' | 'downtime' | 'catalog_changes'

/**
 * What a part of the report has no record of, as sentences; none when it covers the whole period.
 * `show` words a time for the reader.
 */
export function recordGaps(
  report: Report,
  part: ReportPart,
  show: (time: string) => string,
): string[] {
  const { on_record: known, since, dropped } = report
  if (!known) return ['There is no record of this period.']
  const ofSources = dropped
    .filter(({ of }) => of === part)
    .map(
      ({ source_name, before }) =>
        `There is no record for ${source_name} before ${show(before)}: its history outgrew ${HISTORY_SIZE}.`,
    )
  const restored = report.restore_gaps.map(
    (gap) =>
      `There is no record from ${show(gap.since)} to ${show(gap.until)}, when a backup was restored.`,
  )
  const before = known.since === since ? [] : [`There is no record before ${show(known.since)}.`]
  return [...before, ...restored, ...ofSources]
}
