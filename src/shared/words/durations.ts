import type { Instant } from '../domain.ts'
import { DAY, HOUR, MINUTE, SECOND } from '../time.ts'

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
