import type { Call } from '../contract/calls.ts'
import type { CallDetail, Resolution } from '../contract/tasks.ts'
import { OUTCOME, REASON } from '../explanations.ts'
import type { Explanation } from '../explanations.ts'
import { KIB, LIMITS } from '../limits.ts'

export type PayloadPart = 'arguments' | 'result'

export const VERDICT: Record<Resolution['verdict'], string> = {
  ran: 'It ran',
  did_not_run: 'It did not run',
}

/** The reason says more than the Outcome. Undefined while the Call runs. */
export function explanationOf({ outcome, reason }: Call): Explanation | undefined {
  if (outcome === null) return undefined
  // `cancelled` stands for two Outcomes, and only they say whether anything was sent.
  return reason === null || reason === 'cancelled' ? OUTCOME[outcome] : REASON[reason]
}

export function payloadCaveat(call: CallDetail, part: PayloadPart): string | undefined {
  const caveats = [
    call[`${part}_masked`] && 'Secrets are masked.',
    call[`${part}_cut`] && `Cut at ${LIMITS.retainedPayloadBytes / KIB} KiB.`,
  ]
  return caveats.filter(Boolean).join(' ') || undefined
}

export function missingPayload(call: CallDetail, part: PayloadPart): string {
  if (part === 'result' && call.outcome === null) return 'The Call is still running.'
  if (part === 'result' && !call.sent) return 'There is none, since nothing was sent.'
  if (call.arguments_json !== null) return 'No result came back.'
  return 'Not retained: payloads are off for this Source, or made room for newer ones.'
}

export function pastRetention(retainedSince: string): string {
  return `Calls from before ${retainedSince} are past retention. They are still counted, so a count can be higher than this list.`
}
