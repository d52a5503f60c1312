import type { Series } from '../../../../shared/contract/analytics.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { DAY, HOUR, MINUTE, timestamp } from '../../../../shared/time.ts'
import { floorTo, QUARTER_HOUR } from '../tally/buckets.ts'
import type { Period } from '../tally/buckets.ts'

/** How far local time is ahead of UTC at a moment. */
export type ZoneOffset = (at: Instant) => number

function offsetFormat(timeZone: string | undefined): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' })
  } catch (cause) {
    throw new ToolwatchError('invalid_input', `"${timeZone}" is not a time zone.`, { cause })
  }
}

export function zoneOffset(timeZone: string | undefined): ZoneOffset {
  const format = offsetFormat(timeZone)
  return (at) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(at)) ?? []
    return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE)
  }
}

export function startOfLocalHour(at: Instant, offsetAt: ZoneOffset): Instant {
  const offset = offsetAt(at)
  return floorTo(at + offset, HOUR) - offset
}

const STEP_MS: Record<Series['step'], number> = {
  minute: MINUTE,
  quarter_hour: QUARTER_HOUR,
  hour: HOUR,
  day: DAY,
  week: 7 * DAY,
}

/** `2027-03-01` for a day or a week, and `2027-03-01 14:30` for a shorter step. */
export function localStart(at: Instant, step: Series['step'], offsetAt: ZoneOffset): string {
  const local = timestamp(at + offsetAt(at))
  return STEP_MS[step] < DAY ? local.slice(0, 16).replace('T', ' ') : local.slice(0, 10)
}

/** Unix time begins on a Thursday. */
const FIRST_MONDAY = 4 * DAY

function nextStep(after: Instant, stepMs: number, offsetAt: ZoneOffset): Instant {
  const offset = offsetAt(after)
  const local = floorTo(after + offset - FIRST_MONDAY, stepMs) + FIRST_MONDAY + stepMs
  const guess = local - offset
  if (stepMs < DAY) return guess
  // The clocks may change on the way. Where they skip midnight itself, the day begins at the skip.
  const newOffset = offsetAt(guess)
  return offsetAt(local - newOffset) === newOffset ? local - newOffset : guess
}

/** Cuts a period where local steps begin. The first and the last piece may be partial. */
export function localSteps(period: Period, step: Series['step'], offsetAt: ZoneOffset): Period[] {
  const steps: Period[] = []
  for (let since = period.since; since < period.until;) {
    const until = Math.min(period.until, nextStep(since, STEP_MS[step], offsetAt))
    steps.push({ since, until })
    since = until
  }
  return steps
}
