import type { ReactNode } from 'react'
import type { Series } from '../../../shared/contract/analytics.ts'
import { COUNTED_OUTCOMES } from '../../../shared/domain.ts'
import { OUTCOME } from '../../../shared/explanations.ts'
import { formatCount } from '../../../shared/text.ts'
import { Section } from '../../components/page.tsx'
import { countTicks, decadeTicks } from './axes.ts'
import type { Point } from './axes.ts'
import { OUTCOME_COLORS } from './outcome-colors.ts'
import { Swatch, TimeChart } from './time-chart.tsx'
import { durationText, rateText } from './totals.tsx'
import classes from './analytics.module.css'

const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 })
const PER_STEP: Record<Series['step'], string> = {
  minute: 'Calls per minute',
  quarter_hour: 'Calls per 15 minutes',
  hour: 'Calls per hour',
  day: 'Calls per day',
  week: 'Calls per week',
}

/** Trouble sits on the baseline, where small amounts can be compared. */
const STACKED = [...COUNTED_OUTCOMES.slice(1), 'succeeded'] as const

function bars(points: Point[], y: (value: number) => number): ReactNode {
  const inset = points.length > 16 ? 0.14 : 0.22
  return STACKED.map((outcome, layer) => {
    const shapes = points.map((point, x) => {
      const below = STACKED.slice(0, layer).reduce((sum, lower) => sum + point[lower], 0)
      const top = y(below + point[outcome])
      return point[outcome] === 0
        ? ''
        : `M${x + inset} ${y(below)}V${top}H${x + 1 - inset}V${y(below)}Z`
    })
    return <path key={outcome} d={shapes.join('')} style={{ fill: OUTCOME_COLORS[outcome] }} />
  })
}

export function OutcomesChart({ series }: { series: Series }): ReactNode {
  return (
    <Section
      title="Outcomes"
      actions={<span className={classes.note}>{PER_STEP[series.step]}</span>}
    >
      <TimeChart
        label="Outcomes over time"
        series={series}
        ticks={countTicks(Math.max(...series.points.map((point) => point.calls)))}
        formatTick={(count) => COMPACT.format(count)}
        draw={(y) => bars(series.points, y)}
        readings={(point) => [
          ...COUNTED_OUTCOMES.filter((outcome) => point[outcome] > 0).map((outcome) => ({
            label: OUTCOME[outcome].label,
            value: formatCount(point[outcome]),
            color: OUTCOME_COLORS[outcome],
          })),
          point.confirmed_success_rate === null
            ? { label: 'Calls', value: formatCount(point.calls) }
            : { label: 'Success rate', value: rateText(point) },
        ]}
      />
    </Section>
  )
}

const LINES = [
  { field: 'p95_ms', label: 'p95', color: 'light-dark(#9aa6ee, #6572c4)' },
  { field: 'p50_ms', label: 'p50', color: 'var(--mantine-color-blue-text)' },
] as const

/** A step without sent Calls is a gap. Round caps make a lone value a dot. */
function line(
  values: (number | null)[],
  y: (value: number) => number,
): { line: string; dots: string } {
  const path = { line: '', dots: '' }
  for (const [x, value] of values.entries()) {
    if (value === null) continue
    const joined = typeof values[x - 1] === 'number'
    path.line += `${joined ? 'L' : 'M'}${x + 0.5} ${y(value)}`
    if (!joined && typeof values[x + 1] !== 'number') path.dots += `M${x + 0.5} ${y(value)}h0`
  }
  return path
}

/** Logarithmic, since p95 is often many times p50. */
export function DurationChart({ series }: { series: Series }): ReactNode {
  const legend = LINES.map(({ label, color }) => (
    <span key={label} className={classes.note}>
      <Swatch color={color} /> {label}
    </span>
  ))
  return (
    <Section title="Duration" actions={legend}>
      <TimeChart
        label="Duration over time"
        series={series}
        ticks={decadeTicks(
          series.points.flatMap((point) => LINES.flatMap(({ field }) => point[field] ?? [])),
        )}
        formatTick={(power) =>
          power < 3 ? `${Number(`1e${power}`)} ms` : `${10 ** (power - 3)} s`
        }
        draw={(y) =>
          LINES.map(({ field, color }) => {
            const path = line(
              series.points.map((point) => point[field]),
              (ms) => y(Math.log10(ms)),
            )
            return (
              <g key={field} className={classes.line} style={{ stroke: color }}>
                <path d={path.line} strokeWidth={2} />
                <path d={path.dots} strokeWidth={5} />
              </g>
            )
          })
        }
        readings={(point) =>
          LINES.map(({ field, label, color }) => ({
            label,
            color,
            value: durationText(point[field]),
          }))
        }
      />
    </Section>
  )
}
