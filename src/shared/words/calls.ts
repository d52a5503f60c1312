import type { CallKind } from '../call-kinds.ts'
import type { Call } from '../contract/calls.ts'
import type { CallDetail, RecordedCall, RecordedSession, Resolution } from '../contract/tasks.ts'
import { OUTCOME, REASON } from '../explanations.ts'
import type { Explanation } from '../explanations.ts'
import { KIB, LIMITS } from '../limits.ts'

export type PayloadPart = 'arguments' | 'result'

export const VERDICT: Record<Resolution['verdict'], string> = {
  ran: 'It ran',
  did_not_run: 'It did not run',
}

export const KIND: Record<CallKind, string> = {
  tool: 'Tool',
  prompt: 'Prompt',
  resource: 'Resource',
}

export const WAITING = 'The server has asked a question, and the client has not answered yet.'

/**
 * The prompt's name, the resource's URI or the Tool's native name, which holds at both endpoints:
 * the client of a Source endpoint never sees a model name. A name that meant no Tool is as called.
 */
export function calledName(call: RecordedCall): string {
  return call.read_name ?? call.native_tool_name ?? call.model_tool_name ?? '(no name)'
}

/** Such as "claude-code 2.1.3". */
export function clientLabel(session: RecordedSession | null): string | undefined {
  return [session?.client_name, session?.client_version].filter(Boolean).join(' ') || undefined
}

/** The last part of the session's folder, on any system. */
export function folderName(session: RecordedSession | null): string | undefined {
  return session?.folder?.split(/[\\/]/).findLast(Boolean) ?? session?.folder ?? undefined
}

/** The words for Outcomes and reasons speak of a Tool that may have run. A read runs none. */
function readExplanation(
  { outcome, sent }: Pick<Call, 'outcome' | 'sent'>,
  kind: CallKind,
): Omit<Explanation, 'label'> {
  const nextStep = 'A read changes nothing, so it is safe to repeat.'
  if (outcome === 'succeeded') return { meaning: `The server returned the ${kind}.`, nextStep }
  if (!sent) return { meaning: `The ${kind} was not read. Nothing was sent.`, nextStep: '' }
  const said =
    outcome === 'failed' ? 'The server answered with an error' : 'No usable answer came back'
  return { meaning: `${said}, so the ${kind} was not read.`, nextStep }
}

/** The reason says more than the Outcome. Undefined while the Call runs. */
export function explanationOf(
  call: Pick<Call, 'outcome' | 'reason' | 'sent'> & { kind?: CallKind },
): Omit<Explanation, 'label'> | undefined {
  const { outcome, reason, kind = 'tool' } = call
  if (outcome === null) return undefined
  if (kind !== 'tool') return readExplanation(call, kind)
  // `cancelled` stands for two Outcomes, and only they say whether anything was sent.
  return reason === null || reason === 'cancelled' ? OUTCOME[outcome] : REASON[reason]
}

export function payloadCaveat<Part extends string>(
  call: Record<`${NoInfer<Part>}_${'masked' | 'cut'}`, boolean>,
  part: Part,
): string | undefined {
  const caveats = [
    call[`${part}_masked`] && 'Secrets are masked.',
    call[`${part}_cut`] && `Cut at ${LIMITS.retainedPayloadBytes / KIB} KiB.`,
  ]
  return caveats.filter(Boolean).join(' ') || undefined
}

export function missingPayload(call: CallDetail, part: PayloadPart): string {
  if (part === 'result' && call.hold?.state === 'waiting')
    return 'There is none yet, since nothing has been sent.'
  if (part === 'result' && call.outcome === null)
    return `The ${call.kind === 'tool' ? 'Call' : 'read'} is still running.`
  if (part === 'result' && !call.sent) return 'There is none, since nothing was sent.'
  if (call.arguments_json !== null) return 'No result came back.'
  return 'Not retained: payloads are off for this Source, or made room for newer ones.'
}

export function pastRetention(retainedSince: string): string {
  return `Calls from before ${retainedSince} are past retention. They are still counted, so a count can be higher than this list.`
}
