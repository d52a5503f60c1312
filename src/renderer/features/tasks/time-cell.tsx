import type { ReactNode } from 'react'
import { DAY } from '../../../shared/time.ts'
import { formatFullTime, formatTime } from '../../components/format.ts'
import { useToday } from '../../services/now.ts'
import classes from './tasks.module.css'

export const TIME_CELL_WIDTH = 146

const WITHOUT_YEAR = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
  second: '2-digit',
})
const DATE_ONLY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' })

/** A year never fits the column, and last December needs none. */
function shortTime(at: number): string {
  const age = Date.now() - at
  if (age > 300 * DAY) return DATE_ONLY.format(at)
  return new Date(at).getFullYear() === new Date().getFullYear()
    ? formatTime(at)
    : WITHOUT_YEAR.format(at)
}

export function TimeCell({ at }: { at: string }): ReactNode {
  useToday()
  return (
    <time className={classes.quiet} dateTime={at} title={formatFullTime(at)}>
      {shortTime(Date.parse(at))}
    </time>
  )
}
