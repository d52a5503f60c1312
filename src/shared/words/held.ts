import type { RecordedHold } from '../contract/held.ts'
import { revealed } from '../invisible.ts'
import { readable } from '../lay-out.ts'

/** A held Call's JSON, indented, with every number as it is written and nothing invisible. */
export function heldText(json: string): string {
  return revealed(readable(json))
}

export const HOLD_STATE: Record<RecordedHold['state'], string> = {
  waiting: 'Waiting for an answer',
  allowed: 'Allowed once',
  allowed_for_session: 'Allowed for its session',
  declined: 'Declined',
  unanswered: 'Not answered',
}
