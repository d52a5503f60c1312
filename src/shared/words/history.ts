import { countedByType, type Named, titleOf } from '../catalog-items.ts'
import { MIB } from '../limits.ts'
import { counted } from '../text.ts'
import { DAY } from '../time.ts'

/** How much is kept of each Source's Checks and catalog versions, at most. */
export const HISTORY_LIMITS = { ms: 30 * DAY, bytes: 64 * MIB } as const

export const HISTORY_SIZE = `${HISTORY_LIMITS.bytes / MIB} MiB`
export const HISTORY_LIMITED = `History is limited to ${HISTORY_SIZE}`

/** `before` is a time as the reader should see it. */
export function droppedHistory(before: string): string {
  return `This server changes so often that records from before ${before} were dropped.`
}

/** "2 Tools and 1 prompt", or "3 definitions of 2 Tools", given the name of each definition. */
export function countedDefinitions(named: readonly Named[]): string {
  const things = countedByType(named)
  const isOneEach = new Set(named.map(titleOf)).size === named.length
  return isOneEach ? things : `${counted(named.length, 'definition')} of ${things}`
}

export function withheldText(named: readonly Named[]): string {
  return `New or changed, and withheld until approved: ${countedDefinitions(named)}.`
}
