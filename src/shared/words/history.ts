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

/** "2 Tools", or "3 definitions of 2 Tools", given the name of each definition's Tool. */
export function countedDefinitions(names: readonly string[], noun: string): string {
  const { size } = new Set(names)
  const tools = counted(size, noun)
  return size === names.length ? tools : `${counted(names.length, 'definition')} of ${tools}`
}
