import type { Database } from 'better-sqlite3'
import type { Series } from '../../../../shared/contract/analytics.ts'
import { DAY, HOUR, timestamp } from '../../../../shared/time.ts'
import type { Period } from '../tally/buckets.ts'
import { horizonOf, idsOf } from '../tally/call-ranges.ts'
import { cellsAt } from '../tally/cells.ts'
import { GROUPINGS, talliedPart } from '../tally/rollup-reader.ts'
import type { SubjectFilter } from '../tally/subject-filter.ts'
import { figuresOf } from './figures.ts'
import { localSteps, zoneOffset } from './local-time.ts'
import { periodCounter } from './period-counter.ts'

/** Minutes are finer than any roll-up, so they are read from the Calls, while those are few. */
function canShowMinutes(db: Database, period: Period): boolean {
  const tooMany = db.prepare(
    'SELECT 1 FROM calls WHERE id >= @from AND id < @to LIMIT 1 OFFSET 20000',
  )
  return period.since >= horizonOf(db) && !tooMany.get(idsOf(period))
}

function stepFor(db: Database, period: Period): Series['step'] {
  const length = period.until - period.since
  if (length <= 2 * HOUR && canShowMinutes(db, period)) return 'minute'
  if (length <= 12 * HOUR) return 'quarter_hour'
  if (length <= 4 * DAY) return 'hour'
  return length <= 120 * DAY ? 'day' : 'week'
}

/** Beyond this, the empty time before the first Call and after the last is left out. */
const LONGEST_PADDED_SERIES = 3 * 366 * DAY

export async function countOverTime(
  db: Database,
  filter: SubjectFilter,
  asked: Period,
  timeZone: string | undefined,
): Promise<Series> {
  const period = asked.until - asked.since > LONGEST_PADDED_SERIES ? talliedPart(db, asked) : asked
  const step = stepFor(db, period)
  const count = periodCounter(db, filter, { ...GROUPINGS.none, durations: true })
  const points: Series['points'] = []
  // Newest first, while no new Call has arrived yet and the current quarter hour can be used whole.
  for (const piece of localSteps(period, step, zoneOffset(timeZone)).toReversed()) {
    const cells = cellsAt(await count(piece), '')
    const bounds = { since: timestamp(piece.since), until: timestamp(piece.until) }
    points.push({ ...bounds, ...figuresOf(cells) })
  }
  return { step, points: points.toReversed() }
}
