import type { Instant } from '../../shared/domain.ts'
import { DAY, HOUR, MINUTE, SECOND } from '../../shared/time.ts'

/** Building a format is slow, and the first screen needs none of these. */
function lazyFormat(options: Intl.DateTimeFormatOptions): (at: string | Instant) => string {
  let format: Intl.DateTimeFormat | undefined
  return (at) => (format ??= new Intl.DateTimeFormat(undefined, options)).format(new Date(at))
}

const MINUTES = { hour: 'numeric', minute: '2-digit' } as const
const CLOCKS = {
  minute: lazyFormat(MINUTES),
  second: lazyFormat({ ...MINUTES, second: '2-digit' }),
}
const formatDate = lazyFormat({ dateStyle: 'medium' })

export const formatDay = lazyFormat({ month: 'short', day: 'numeric' })
export const formatClock = CLOCKS.minute
export const formatFullTime = lazyFormat({ dateStyle: 'medium', timeStyle: 'long' })

/** Beyond this, a date without its year could be taken for a recent one. */
const YEARLESS_MS = 300 * DAY

/** In the user's zone and locale. The date is left out for today, and the year for recent months. */
export function formatTime(
  at: string | Instant,
  precision: 'minute' | 'second' = 'second',
): string {
  const date = new Date(at)
  const now = new Date()
  const clock = CLOCKS[precision](at)
  if (date.toDateString() === now.toDateString()) return clock
  const recent = Math.abs(now.getTime() - date.getTime()) < YEARLESS_MS
  return `${recent ? formatDay(at) : formatDate(at)}, ${clock}`
}

/** "0.4 ms", "86 ms", "1.2 s", "3 min 5 s", "2 h 10 min", "3 d 4 h". */
export function formatDuration(ms: number): string {
  if (ms < 10) return `${Number(ms.toFixed(1))} ms`
  if (ms < SECOND - 0.5) return `${Math.round(ms)} ms`
  if (ms < MINUTE - 50) return `${Number((ms / SECOND).toFixed(1))} s`
  if (ms < HOUR - SECOND / 2) return twoUnits(ms, MINUTE, 'min', SECOND, 's')
  return ms < DAY - MINUTE / 2
    ? twoUnits(ms, HOUR, 'h', MINUTE, 'min')
    : twoUnits(ms, DAY, 'd', HOUR, 'h')
}

function twoUnits(
  ms: number,
  big: number,
  bigName: string,
  small: number,
  smallName: string,
): string {
  const rounded = Math.round(ms / small) * small
  const rest = (rounded % big) / small
  return `${Math.floor(rounded / big)} ${bigName}${rest > 0 ? ` ${rest} ${smallName}` : ''}`
}

/** "just now", "40 s ago", "in 3 min", "2 d ago". */
export function formatRelative(at: string | Instant, now: Instant): string {
  const ahead = new Date(at).getTime() - now
  const span = Math.abs(ahead)
  if (ahead > -5 * SECOND && ahead < SECOND) return 'just now'
  const unit = [DAY, HOUR, MINUTE].find((size) => span >= size) ?? SECOND
  const text = formatDuration(span - (span % unit))
  return ahead > 0 ? `in ${text}` : `${text} ago`
}

/** `shortcutLabel('K')` is "⌘K" on a Mac and "Ctrl K" elsewhere. */
export function shortcutLabel(key: string): string {
  return navigator.userAgent.includes('Macintosh') ? `⌘${key}` : `Ctrl ${key}`
}
