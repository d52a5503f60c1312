import type { Database } from 'better-sqlite3'
import type { Mark, Timeline } from '../../../../shared/contract/timeline.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { POLICY, policyOf } from '../../../../shared/explanations.ts'
import { counted } from '../../../../shared/text.ts'
import { timestamp } from '../../../../shared/time.ts'
import { readDroppedHistory } from '../../tenant/catalog/history-size.ts'
import type { Span } from './intervals.ts'

const CHECK_STEPS = 120

interface StateRow {
  at: Instant
  name: string
  status: string
  enabled: number
  calls_allowed: number
  review_changes: number
}

function policyLabel(row: StateRow): string {
  const policy = policyOf({
    deleted: row.status !== 'live',
    enabled: row.enabled === 1,
    calls_allowed: row.calls_allowed === 1,
  })
  return POLICY[policy].label
}

function changesBetween(before: StateRow | undefined, after: StateRow): string[] {
  if (!before) return ['Added']
  if (before.status !== 'live' && after.status === 'live') return ['Added again']
  return [
    policyLabel(before) !== policyLabel(after) && policyLabel(after),
    before.name !== after.name && `Renamed from ${before.name}`,
    before.review_changes !== after.review_changes &&
      `Review of changes turned ${after.review_changes ? 'on' : 'off'}`,
  ].filter((text) => text !== false)
}

/** Changes of policy and of the catalog in the period, oldest first. */
export function readMarks(db: Database, sourceId: string, period: Span): Mark[] {
  const policy = db
    .prepare<[string], StateRow>('SELECT * FROM source_states WHERE source_id = ? ORDER BY at, id')
    .all(sourceId)
    .flatMap((row, index, rows) =>
      changesBetween(rows[index - 1], row).map((text) => ({
        at: row.at,
        kind: 'policy' as const,
        text,
      })),
    )
  const oldest = readDroppedHistory(db, sourceId).versionsBefore
    ? 'Oldest catalog on record'
    : 'First catalog'
  const catalog = db
    .prepare<[string], { at: Instant; tool_count: number }>(
      'SELECT at, tool_count FROM catalog_versions WHERE source_id = ? ORDER BY at, id',
    )
    .all(sourceId)
    .map(({ at, tool_count }, index) => ({
      at,
      kind: 'catalog' as const,
      text: `${index === 0 ? oldest : 'Catalog changed'}: ${counted(tool_count, 'Tool')}`,
    }))
  return [...policy, ...catalog]
    .filter(({ at }) => at >= period.since && at <= period.until)
    .toSorted((a, b) => a.at - b.at)
    .map((mark) => ({ ...mark, at: timestamp(mark.at) }))
}

/** A month holds thousands of Checks, so they are counted in steps that a timeline can draw. */
export function countChecks(db: Database, sourceId: string, period: Span): Timeline['checks'] {
  const stepMs = Math.ceil((period.until - period.since) / CHECK_STEPS)
  return db
    .prepare<object, { step: number; succeeded: number; failed: number }>(
      `SELECT min(CAST((finished_at - @since) / @stepMs AS INTEGER), ${CHECK_STEPS - 1}) AS step,
              count(version_id) AS succeeded, count(*) - count(version_id) AS failed
       FROM checks WHERE source_id = @sourceId AND finished_at BETWEEN @since AND @until
       GROUP BY step ORDER BY step`,
    )
    .all({ ...period, sourceId, stepMs })
    .map(({ step, ...counts }) => ({
      since: timestamp(period.since + step * stepMs),
      until: timestamp(period.since + (step + 1) * stepMs),
      ...counts,
    }))
}
