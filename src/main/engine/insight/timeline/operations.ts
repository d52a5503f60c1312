import type { Database } from 'better-sqlite3'
import type { Handlers } from '../../../../shared/contract/index.ts'
import type { timelineContract } from '../../../../shared/contract/timeline.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { HOUR, timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Checks } from '../../live/checks/checks.ts'
import { summaryOf } from '../../tenant/sources/check-log.ts'
import type { CheckRow } from '../../tenant/sources/check-log.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Span, StateSpan } from './intervals.ts'
import { countChecks, readMarks } from './marks.ts'
import { readDowntime, stateReader } from './past.ts'

interface TimelineDeps {
  db: Database
  clock: Clock
  sources: Sources
  checks: Checks
}

const NEWEST_FIRST = 'ORDER BY finished_at DESC, id DESC'

function stamped<Some extends Span>(
  span: Some,
): Omit<Some, keyof Span> & Record<keyof Span, string> {
  return { ...span, since: timestamp(span.since), until: timestamp(span.until) }
}

export function timelineOperations(deps: TimelineDeps): Handlers<typeof timelineContract> {
  function periodOf(asked: { hours: number; until?: Instant }): {
    whole: Span
    downtime: Span[]
    statesOf: (source: SourceRecord) => StateSpan[]
  } {
    const now = deps.clock.now()
    const until = asked.until ?? now
    const whole = { since: until - Math.ceil(asked.hours * HOUR), until }
    const past = { since: whole.since, until: Math.min(until, now) }
    const downtime = readDowntime(deps.db, past, now)
    return { whole, downtime, statesOf: stateReader(deps, past, downtime, now) }
  }

  return {
    'timeline.get'({ source, ...asked }) {
      const found = deps.sources.find(source)
      const { id } = found
      const { whole, downtime, statesOf } = periodOf(asked)
      const intervals = statesOf(found)
      const added = intervals[0]?.since ?? whole.until
      return {
        ...stamped(whole),
        intervals: intervals.map(stamped),
        downtime: downtime
          .filter(({ until }) => until > added)
          .map(({ since, until }) => stamped({ since: Math.max(since, added), until })),
        checks: countChecks(deps.db, id, whole),
        marks: readMarks(deps.db, id, whole),
      }
    },

    async 'timeline.strips'(asked) {
      const { whole, statesOf } = periodOf(asked)
      const strips = await mapInSlices(
        deps.sources.all(),
        (source) => [source.id, statesOf(source).map(stamped)] as const,
      )
      return { ...stamped(whole), strips: Object.fromEntries(strips) }
    },

    'timeline.checks'({ source, only_failed, offset, limit }) {
      const { id } = deps.sources.find(source)
      const from = `FROM checks WHERE source_id = ? ${only_failed ? 'AND version_id IS NULL' : ''}`
      const rows = deps.db
        .prepare<[string, number, number], CheckRow & { id: number }>(
          `SELECT * FROM checks WHERE id IN (SELECT id ${from} ${NEWEST_FIRST} LIMIT ? OFFSET ?)
           ${NEWEST_FIRST}`,
        )
        .all(id, limit, offset)
      return {
        checks: rows.map((row) => ({ id: row.id, ...summaryOf(row) })),
        total: deps.db.prepare<[string], number>(`SELECT count(*) ${from}`).pluck().get(id) ?? 0,
      }
    },
  }
}
