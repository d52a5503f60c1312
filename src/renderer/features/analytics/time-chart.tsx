import { useState } from 'react'
import type { KeyboardEvent, MouseEvent, ReactNode } from 'react'
import type { Series } from '../../../shared/contract/analytics.ts'
import { useFilters } from '../../services/route.ts'
import { pointLabel, timeTicks } from './axes.ts'
import type { Point } from './axes.ts'
import classes from './time-chart.module.css'

interface Reading {
  label: string
  value: string
  color?: string
}

interface TimeChartProps {
  label: string
  series: Series
  /** Ascending; the first and the last are the ends of the axis. */
  ticks: number[]
  formatTick: (value: number) => string
  /** SVG in which point N spans x from N to N + 1, and `y` places a value. */
  draw: (y: (value: number) => number) => ReactNode
  readings: (point: Point) => Reading[]
}

const HEIGHT = 100

export function Swatch({ color }: { color: string | undefined }): ReactNode {
  return <span className={classes.swatch} style={{ background: color }} />
}

/**
 * The axes, the read-out and the zoom of a chart over time. It is a few paths in one SVG, which
 * redraws within a frame while Calls stream in.
 */
export function TimeChart({
  label,
  series,
  ticks,
  formatTick,
  draw,
  readings,
}: TimeChartProps): ReactNode {
  const [, setFilters] = useFilters()
  const [index, setIndex] = useState<number>()
  const { points, step } = series
  const point = index === undefined ? undefined : points[index]
  const [bottom = 0, top = 1] = [ticks[0], ticks.at(-1)]
  const y = (value: number): number => (HEIGHT * (top - value)) / (top - bottom)
  const across = (position: number): string => `${(100 * position) / points.length}%`
  const moveTo = (target: number): void =>
    setIndex(Math.max(0, Math.min(target, points.length - 1)))
  const canZoom = step !== 'minute' && point !== undefined && point.calls > 0

  function zoom(): void {
    if (canZoom) setFilters({ since: point.since, until: point.until })
  }

  function onMouseMove({ clientX, currentTarget }: MouseEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect()
    moveTo(Math.floor(((clientX - left) / width) * points.length))
  }

  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === 'Enter') zoom()
    if (key === 'ArrowLeft' || key === 'ArrowRight') {
      moveTo((index ?? points.length) + (key === 'ArrowLeft' ? -1 : 1))
    }
  }

  return (
    <div
      className={classes.plot}
      role="group"
      aria-label={`${label}. Arrow keys read the values, and Enter zooms in.`}
      tabIndex={0}
      data-zoom={canZoom}
      onMouseMove={onMouseMove}
      onMouseLeave={() => setIndex(undefined)}
      onBlur={() => setIndex(undefined)}
      onKeyDown={onKeyDown}
      onClick={zoom}
    >
      <div aria-hidden>
        {ticks.map((tick) => (
          <div key={tick} className={classes.rule} style={{ top: `${y(tick)}%` }}>
            <span>{formatTick(tick)}</span>
          </div>
        ))}
        {timeTicks(series).map((tick) => (
          <span
            key={tick.index}
            className={classes.time}
            style={{ left: across(tick.index + 0.5) }}
          >
            {tick.label}
          </span>
        ))}
        {point && (
          <div className={classes.band} style={{ left: across(index ?? 0), width: across(1) }} />
        )}
        <svg viewBox={`0 0 ${points.length} ${HEIGHT}`} preserveAspectRatio="none">
          {draw(y)}
        </svg>
      </div>
      <div aria-live="polite">
        {point && index !== undefined && (
          <div
            className={classes.readout}
            style={
              index < points.length / 2
                ? { left: across(index + 1) }
                : { right: across(points.length - index) }
            }
          >
            <strong>{pointLabel(step, point)}</strong>
            {readings(point).map((reading) => (
              <div key={reading.label}>
                {reading.color && <Swatch color={reading.color} />}
                {reading.label} <span className={classes.value}>{reading.value}</span>
              </div>
            ))}
          </div>
        )}
      </div>
    </div>
  )
}
