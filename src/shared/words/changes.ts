import type { ChangeCounts, Reliability } from '../contract/history.ts'
import { counted, formatCount, formatRate } from '../text.ts'

/** "2 added, 1 changed", or "no changes". */
export function changeSummary(counts: ChangeCounts): string {
  const parts = (['added', 'removed', 'changed'] as const)
    .filter((kind) => counts[kind] > 0)
    .map((kind) => `${formatCount(counts[kind])} ${kind}`)
  return parts.join(', ') || 'no changes'
}

export function reliabilityText({
  succeeded,
  failed,
  confirmed_success_rate: rate,
}: Reliability): string {
  if (succeeded + failed === 0) return 'No confirmed calls'
  return rate === null
    ? `${succeeded} succeeded, ${failed} failed`
    : `${formatRate(rate)} of ${counted(succeeded + failed, 'Call')}`
}
