import type { Series } from '../../../shared/contract/analytics.ts'
import { formatTime } from '../../components/format.ts'

export type Point = Series['points'][number]

/** Round whole values from zero to at least `highest`, five at most. */
export function countTicks(highest: number): number[] {
  const power = 10 ** Math.floor(Math.log10(Math.max(highest / 4, 1)))
  const step = ([1, 2, 5].find((size) => size * power * 4 >= highest) ?? 10) * power
  return Array.from({ length: Math.max(1, Math.ceil(highest / step)) + 1 }, (_, at) => at * step)
}

/** The powers of ten around some values, as exponents, for a logarithmic axis. */
export function decadeTicks(values: readonly number[]): number[] {
  if (values.length === 0) return [0, 1, 2, 3]
  const lowest = Math.floor(Math.log10(Math.min(...values)))
  const highest = Math.max(lowest + 1, Math.ceil(Math.log10(Math.max(...values))))
  return Array.from({ length: highest - lowest + 1 }, (_, at) => lowest + at)
}

const DATE = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' })
const WEEKDAY = new Intl.DateTimeFormat(undefined, {
  weekday: 'short',
  month: 'short',
  day: 'numeric',
})
const CLOCK = new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit' })

const MOST_LABELS = 5
/** How many points a label may stand for, so that labels fall on round times. */
const STRIDES: Record<Series['step'], number[]> = {
  minute: [1, 2, 5, 10, 15, 30],
  quarter_hour: [1, 2, 4, 8, 12],
  hour: [3, 6, 12, 24],
  day: [],
  week: [],
}
const STEP_MINUTES = { minute: 1, quarter_hour: 15, hour: 60 }

/** The points that get a label, by index. */
export function timeTicks({ step, points }: Series): { index: number; label: string }[] {
  const least = Math.ceil((points.length - 1) / MOST_LABELS) || 1
  const stride = STRIDES[step].find((size) => size >= least) ?? least
  return points.flatMap((point, index) => {
    const start = new Date(point.since)
    if (step === 'day' || step === 'week') {
      const labelled = (points.length - 1 - index) % stride === 0
      return labelled ? { index, label: DATE.format(start) } : []
    }
    const minutes = start.getHours() * 60 + start.getMinutes()
    if (minutes % (stride * STEP_MINUTES[step]) !== 0) return []
    return { index, label: (minutes === 0 ? DATE : CLOCK).format(start) }
  })
}

export function pointLabel(step: Series['step'], { since, until }: Point): string {
  const [start, end] = [new Date(since), new Date(until)]
  if (step === 'week') return DATE.formatRange(start, end.getTime() - 1)
  if (step !== 'day') return `${formatTime(since, 'minute')} – ${CLOCK.format(end)}`
  const from = start.getHours() + start.getMinutes() > 0 ? `, from ${CLOCK.format(start)}` : ''
  const to = end.getDate() === start.getDate() ? `, until ${CLOCK.format(end)}` : ''
  return WEEKDAY.format(start) + from + to
}
