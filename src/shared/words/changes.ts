import type { Change, ChangeCounts, Reliability } from '../contract/history.ts'
import { counted, formatCount, formatRate } from '../text.ts'

/** "2 added, 1 changed", or "no changes". */
export function changeSummary(counts: ChangeCounts): string {
  const parts = (['added', 'removed', 'changed'] as const)
    .filter((kind) => counts[kind] > 0)
    .map((kind) => `${formatCount(counts[kind])} ${kind}`)
  return parts.join(', ') || 'no changes'
}

/** Tools and the rest as one list, with the breaking changes first. */
export function changesIn<Entry extends Change>(of: { tools: Entry[]; items: Entry[] }): Entry[] {
  return [...of.tools, ...of.items].toSorted((a, b) => Number(b.breaking) - Number(a.breaking))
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
