import type { Instant } from '../../../shared/domain.ts'
import { DAY, HOUR, MINUTE } from '../../../shared/time.ts'
import { formatClock, formatDay } from '../../components/format.ts'

const STEPS = [10 * MINUTE, HOUR, 4 * HOUR, DAY]
const MAX_TICKS = 7
const DAYS_PER_TICK_IN_A_MONTH = 5

/** Round local times in a period, each with how far along it lies. None is near enough an end to be cut off. */
export function axisTicks(since: Instant, until: Instant): { share: number; label: string }[] {
  const length = until - since
  const step = STEPS.find((size) => length / size <= MAX_TICKS) ?? DAYS_PER_TICK_IN_A_MONTH * DAY
  const format = step >= DAY ? formatDay : formatClock
  const start = new Date(since)
  const ticks: { share: number; label: string }[] = []
  for (let minutes = 0; ; minutes += step / MINUTE) {
    // Counting on the local calendar keeps ticks round across a change of daylight saving.
    const at = new Date(start.getFullYear(), start.getMonth(), start.getDate(), 0, minutes)
    const share = (at.getTime() - since) / length
    if (share > 0.96) return ticks
    if (share >= 0.04 && share !== ticks.at(-1)?.share)
      ticks.push({ share, label: format(at.getTime()) })
  }
}
