import type { Instant } from '../../../../shared/domain.ts'
import { MINUTE } from '../../../../shared/time.ts'

export interface Period {
  since: Instant
  until: Instant
}

/**
 * Calls are counted three times over, so that a question reads only as much detail as it needs:
 * by Agent, by Agent and Source, and by subject (Agent, Source and both names of the Tool). The
 * numbers are stored.
 */
export const GRAIN = { agent: 0, source: 1, subject: 2 } as const
export type Grain = (typeof GRAIN)[keyof typeof GRAIN]

/** Every time zone's hours and days begin on a UTC quarter hour. */
export const QUARTER_HOUR = 15 * MINUTE

/** A bucket of one level is sixteen of the level below: 15 minutes, 4 hours, 64 hours. */
export const LEVELS = [0, 1, 2] as const
export const TOP_LEVEL = 2
const FAN_OUT = 16
const BUCKETS_PER_LEVEL = 2 ** 28

export function spanOf(level: number): number {
  return QUARTER_HOUR * FAN_OUT ** level
}

/** The number under which the roll-ups of that level keep the moment `at`. */
export function bucketAt(level: number, at: Instant): number {
  return level * BUCKETS_PER_LEVEL + Math.floor(at / spanOf(level))
}

export function startOfBucket(bucket: number): Instant {
  return (bucket % BUCKETS_PER_LEVEL) * spanOf(Math.floor(bucket / BUCKETS_PER_LEVEL))
}

export function floorTo(at: Instant, step: number): Instant {
  return Math.floor(at / step) * step
}

export function ceilTo(at: Instant, step: number): Instant {
  return Math.ceil(at / step) * step
}

/** The fewest buckets that fit in the period, and the ends that are left over. */
export function cover({ since, until }: Period): { buckets: number[]; edges: Period[] } {
  const first = ceilTo(since, QUARTER_HOUR)
  const last = floorTo(until, QUARTER_HOUR)
  if (first > last) return { buckets: [], edges: since < until ? [{ since, until }] : [] }
  const buckets: number[] = []
  for (let at = first; at < last;) {
    const level = LEVELS.findLast((each) => at % spanOf(each) === 0 && at + spanOf(each) <= last)
    buckets.push(bucketAt(level ?? 0, at))
    at += spanOf(level ?? 0)
  }
  const ends = [
    { since, until: first },
    { since: last, until },
  ]
  return { buckets, edges: ends.filter((end) => end.since < end.until) }
}
