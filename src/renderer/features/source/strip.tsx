import type { CSSProperties, ReactNode } from 'react'
import type { Interval } from '../../../shared/contract/timeline.ts'
import { FRESHNESS, POLICY } from '../../../shared/explanations.ts'
import { MINUTE } from '../../../shared/time.ts'
import { formatDuration, formatTime } from '../../components/format.ts'
import classes from './strip.module.css'

export interface Period {
  since: string
  until: string
}

export function stateLabel(state: Interval['state']): string {
  if (state === 'not_running') return 'Toolwatch not running'
  return state === 'disabled' ? POLICY.disabled.label : FRESHNESS[state].label
}

export function lengthOf({ since, until }: Period): number {
  return Date.parse(until) - Date.parse(since)
}

export function periodLabel({ since, until }: Period): string {
  return `${formatTime(since, 'minute')} to ${formatTime(until, 'minute')}`
}

/** Where `span` lies along `period`. */
export function placeIn(period: Period, span: Period): CSSProperties {
  const percent = (part: Period): string => `${(100 * lengthOf(part)) / lengthOf(period)}%`
  return { left: percent({ since: period.since, until: span.since }), width: percent(span) }
}

/** The moment between waking and the first Check is not worth a pixel or a word; an outage is. */
function isNotable(interval: Interval, index: number, all: Interval[]): boolean {
  return lengthOf(interval) >= MINUTE || index === all.length - 1 || interval.state === 'active'
}

/** How long each state lasted in all, in order of first appearance. */
export function totalsOf(intervals: Interval[]): { state: Interval['state']; text: string }[] {
  return [...Map.groupBy(intervals.filter(isNotable), ({ state }) => state)].map(
    ([state, spans]) => ({
      state,
      text: formatDuration(spans.reduce((sum, span) => sum + lengthOf(span), 0)),
    }),
  )
}

/** States differ in height and pattern as well as in colour. */
export function Strip({
  period,
  intervals,
  height = 16,
}: {
  period: Period
  intervals: Interval[]
  height?: number
}): ReactNode {
  const summary = totalsOf(intervals).map(({ state, text }) => `${stateLabel(state)} for ${text}`)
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
          data-visible={isNotable(interval, index, intervals)}
          style={placeIn(period, interval)}
          onPointerEnter={({ currentTarget }) => {
            currentTarget.title = `${stateLabel(interval.state)}, ${periodLabel(interval)}`
          }}
        />
      ))}
    </div>
  )
}

export function Swatch({ state }: { state: Interval['state'] }): ReactNode {
  return (
    <span className={classes.swatch}>
      <span className={classes.state} data-state={state} />
    </span>
  )
}
