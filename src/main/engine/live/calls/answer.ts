import { REASON } from '../../../../shared/explanations.ts'
import { SESSION_RENEWED } from './classify.ts'
import type { FinishedCall } from './request.ts'

const RESTATED_LENGTH = 24

function withFullStop(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`
}

/** What an Agent is told of a Call that brought no result of the server's own. */
export function sentenceFor({
  outcome,
  reason,
  error,
}: Pick<FinishedCall, 'outcome' | 'reason' | 'error'>): string {
  // The reason's usual advice, to look at the address or correct the Call, would be wrong here.
  if (outcome === 'failed' && error?.startsWith(SESSION_RENEWED)) {
    return `${withFullStop(error.slice(SESSION_RENEWED.length).trim())} ${SESSION_RENEWED}`
  }
  const { meaning, nextStep } = REASON[reason ?? 'invalid_response']
  const detail = error && error !== meaning ? ` ${withFullStop(error.trim())}` : ''
  const advice =
    outcome === 'cancelled_before_send' ? 'Nothing was sent: it is safe to call again.' : nextStep
  // The general sentence is left out when the detail repeats it.
  const restated = detail.endsWith(meaning.slice(-RESTATED_LENGTH))
  return `${restated ? '' : meaning}${detail} ${advice}`.trimStart()
}
