import type { CSSProperties, ReactNode } from 'react'
import type { Interval } from '../../../shared/contract/timeline.ts'
import { FAILING, FRESHNESS, POLICY } from '../../../shared/explanations.ts'
import { MINUTE } from '../../../shared/time.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { NEEDS_CLIENT } from '../../../shared/words/sessions.ts'
import { formatTime } from '../../components/format.ts'
import classes from './strip.module.css'

export interface StripSpan {
  since: string
  until: string
}

/** What a stretch of time is drawn as. */
export type StripState = Pick<Interval, 'state' | 'failing'>

export const NOT_RUNNING: StripState = { state: 'not_running', failing: false }

export function conditionLabel({ state, failing }: StripState): string {
  if (state === 'not_running') return 'Toolwatch not running'
  if (state === 'no_record') return 'No record'
  if (state === 'disabled') return POLICY.disabled.label
  if (state === 'needs_client') return NEEDS_CLIENT.label
  const { label } = FRESHNESS[state]
  return failing
    ? `${FAILING.label}, ${state === 'active' ? 'still active' : label.replace(/^./, (first) => first.toLowerCase())}`
    : label
}

export function lengthOf({ since, until }: StripSpan): number {
  return Date.parse(until) - Date.parse(since)
}

export function periodLabel({ since, until }: StripSpan): string {
  return `${formatTime(since, 'minute')} to ${formatTime(until, 'minute')}`
}

/** Where `span` lies along `period`. */
export function placeIn(period: StripSpan, span: StripSpan): CSSProperties {
  const percent = (part: StripSpan): string => `${(100 * lengthOf(part)) / lengthOf(period)}%`
  return { left: percent({ since: period.since, until: span.since }), width: percent(span) }
}

/** The moment between waking and the first Check is not worth a pixel or a word; an outage is. */
function isNotable(interval: Interval, index: number, all: Interval[]): boolean {
  const { state, failing } = interval
  return failing || state === 'active' || lengthOf(interval) >= MINUTE || index === all.length - 1
}

/** How long each condition lasted in all, in order of first appearance. */
export function totalsOf(
  intervals: Interval[],
): { condition: StripState; label: string; text: string }[] {
  const totals = new Map<string, { condition: StripState; ms: number }>()
  for (const interval of intervals.filter(isNotable)) {
    const label = conditionLabel(interval)
    totals.set(label, {
      condition: interval,
      ms: (totals.get(label)?.ms ?? 0) + lengthOf(interval),
    })
  }
  return [...totals].map(([label, { condition, ms }]) => ({
    condition,
    label,
    text: formatDuration(ms),
  }))
}

/** States differ in height and pattern as well as in colour. */
export function Strip({
  period,
  intervals,
  height = 16,
}: {
  period: StripSpan
  intervals: Interval[]
  height?: number
}): ReactNode {
  const summary = totalsOf(intervals).map(({ label, text }) => `${label} for ${text}`)
  return (
    <div
      role="img"
      aria-label={summary.join(', ') || 'No history yet'}
      className={classes.strip}
      style={{ height }}
    >
      {intervals.map((interval, index) => (
        <span
          key={interval.since}
          className={classes.state}
          data-state={interval.state}
          data-failing={interval.failing}
          data-visible={isNotable(interval, index, intervals)}
          style={placeIn(period, interval)}
          onPointerEnter={({ currentTarget }) => {
            currentTarget.title = `${conditionLabel(interval)}, ${periodLabel(interval)}`
          }}
        />
      ))}
    </div>
  )
}

export function Swatch({ state, failing }: StripState): ReactNode {
  return (
    <span className={classes.swatch}>
      <span className={classes.state} data-state={state} data-failing={failing} />
    </span>
  )
}
