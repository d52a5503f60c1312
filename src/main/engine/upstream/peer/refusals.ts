import { ERAS } from '../../../../mcp/eras.ts'
import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { SECOND } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import { within } from '../../base/pacing.ts'
import { Fault, isTemporary, protocolFault, quoted } from '../fault.ts'
import type { ErrorReply, Outgoing, RpcReply } from '../transport.ts'
import type { UpstreamOptions } from '../types.ts'
import type { ServerSession } from './server-session.ts'

const TRIAL_MS = 5 * SECOND
const ABOUT_SESSION = /session|initiali[sz]/i
const ABOUT_SESSION_ID = /session[ -]id/i

/** A request of ours with the reply that it got. */
export interface Answered {
  request: Outgoing
  reply: RpcReply
}

/** A JSON-RPC error to a request of a Check. An HTTP status that came with it decides the stage. */
export function errorFault(
  { draft: { method }, status }: Outgoing,
  error: ErrorReply,
  { mask }: UpstreamOptions,
): Fault {
  const said = `error ${error.code}: ${quoted(error.message, mask)}`
  if (status !== 401 && status !== 403) {
    const { failure } = protocolFault(`The server answered ${method} with ${said}`)
    return new Fault('refused', failure, status)
  }
  const message = `The server answered ${method} with HTTP ${status} and ${said}`
  const next_step = 'Check the Connection’s credential and what it is allowed to do.'
  return new Fault('refused', { stage: 'auth', message, next_step }, status)
}

function statusOf({ request, reply }: Answered): number {
  return (reply.kind === 'fault' ? reply.fault.status : request.status) ?? 0
}

/**
 * The protocol has 404 for an MCP session that the server has dropped, but servers also send 400,
 * 401, 410 or 500, or a JSON-RPC error with 200, in any words. So this only says that it is worth
 * finding out.
 */
export function mayMeanLostSession(answered: Answered, session: ServerSession): boolean {
  const { reply } = answered
  if (reply.kind === 'result' || session.isCommand) return false
  if (reply.kind === 'error' && !ERAS[session.era].hasSessions) {
    return reply.code === ERROR_CODE.unsupportedRevision
  }
  const status = statusOf(answered)
  if (status >= 400) return !isTemporary(status)
  return reply.kind === 'error' && ABOUT_SESSION.test(reply.message)
}

/** A 400 that is no answer to the request and blames the session's id: no Tool says that. */
export function blamesSessionId({ status, failure }: Fault): boolean {
  return status === 400 && ABOUT_SESSION_ID.test(failure.message)
}

/** Tries a session with a request that changes nothing. Undefined if no reply comes in time. */
export async function tryOut(session: ServerSession, clock: Clock): Promise<Answered | undefined> {
  session.hold()
  const { request, reply: replying } = session.channel.ask(session.drafts.toolsPage())
  const reply = await within(clock, TRIAL_MS, replying)
  if (!reply) session.channel.cancel(request, 'No answer came in time.')
  session.release()
  return reply && { request, reply }
}

/** Whether the server turned the trial down, as opposed to being slow, busy or without Tools. */
export function isTurnedDown(trial: Answered): boolean {
  const { reply } = trial
  if (reply.kind === 'result' || isTemporary(statusOf(trial))) return false
  return reply.kind === 'error' ? reply.code !== ERROR_CODE.methodNotFound : statusOf(trial) >= 400
}

function wordsOf({ request, reply }: Answered): string | undefined {
  return reply.kind === 'error' ? reply.message.replaceAll(request.draft.method, '') : undefined
}

/**
 * Whether a request on a lost session was turned away before it ran: it got a 4xx, and the trial,
 * which runs nothing, was refused in the very same way. An error with 200 may be the end of work
 * that was cut short.
 */
export function wasTurnedAway(answered: Answered, trial: Answered | undefined): boolean {
  const status = statusOf(answered)
  if (!trial || status < 400 || status >= 500) return false
  return statusOf(trial) === status && wordsOf(trial) === wordsOf(answered)
}
