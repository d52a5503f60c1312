import type { Failure } from '../../../../shared/contract/checks.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { within } from '../../base/pacing.ts'
import { asFault, Fault, isTemporary } from '../fault.ts'
import { CheckFailure, type Listing, type UpstreamOptions } from '../types.ts'
import { checkTimeout, Pages } from './pages.ts'
import type { ServerSession } from './server-session.ts'
import type { SessionKeeper } from './session-keeper.ts'

const LEFT_RUNNING =
  'The command may still be working on a Call that timed out or was cancelled, so it was left running. Wait for it, or Restart it.'

function masked({ fix, ...failure }: Failure, { mask }: UpstreamOptions): Failure {
  const leaks = fix?.action === 'use_url' && mask(fix.url) !== fix.url
  return {
    ...failure,
    message: mask(failure.message),
    next_step: mask(failure.next_step),
    ...(fix && !leaks && { fix }),
  }
}

/** Turns any rejection of `work` into a `CheckFailure` that may be shown and stored. */
export async function withMaskedFailure<Value>(
  work: Promise<Value>,
  options: UpstreamOptions,
): Promise<Value> {
  try {
    return await work
  } catch (error) {
    throw new CheckFailure(masked(asFault(error).failure, options))
  }
}

/** Whether the server has restarted or changed under the session, so that only a new one helps. */
function endsSession(session: ServerSession, { failure, reason, status }: Fault): boolean {
  if (session.channel.gone) return true
  if (session.isCommand) return false
  const isBreach = failure.stage === 'protocol' && failure.fix?.action === 'use_extended'
  return reason === 'connection_lost' || status === 400 || status === 404 || isBreach
}

async function readFrom(
  session: ServerSession,
  deadline: number,
  options: UpstreamOptions,
): Promise<Listing> {
  session.hold()
  try {
    const breach = session.breach(options.contract())
    if (breach) throw breach
    return await new Pages(session, options, deadline).read()
  } catch (error) {
    const fault = asFault(error)
    if (fault.reason === 'timeout' && session.channel.hasAbandonedWork) {
      throw new Fault('timeout', { ...fault.failure, next_step: LEFT_RUNNING })
    }
    // A stuck session is replaced at the next use, but a child is never ended under a Call.
    const stuck = fault.reason === 'timeout' && (!session.isCommand || session.users === 1)
    if (stuck || endsSession(session, fault)) session.retire()
    throw fault
  } finally {
    session.release()
  }
}

/** The session to try after `failed` has. Throws `fault` when another would do no better. */
async function successorOf(
  failed: ServerSession,
  fault: Fault,
  keeper: SessionKeeper,
): Promise<ServerSession> {
  if (fault.reason === 'timeout') throw fault
  if (failed.usable) {
    // Whatever its status and words, a refusal may be that of a session which the server dropped.
    const doubtful = !failed.isCommand && fault.status !== undefined && !isTemporary(fault.status)
    if (!doubtful || (await keeper.recover(failed, fault)).kind !== 'renewed') throw fault
  }
  return keeper.open()
}

/** Reads the whole catalog. Listing changes nothing, so it is repeated if the session was lost. */
export async function readListing(
  keeper: SessionKeeper,
  options: UpstreamOptions,
): Promise<Listing> {
  const { clock } = options
  const deadline = clock.awake() + LIMITS.checkMs
  let opening: Promise<ServerSession | undefined> | undefined
  const kept = keeper.ready
  if (kept) {
    try {
      return await readFrom(kept, deadline, options)
    } catch (error) {
      const next = successorOf(kept, asFault(error), keeper)
      opening = kept.isCommand ? next : within(clock, deadline - clock.awake(), next)
    }
  }
  const session = await (opening ?? keeper.open())
  if (!session) throw checkTimeout()
  // A command's start-up has a limit of its own.
  return readFrom(session, session.isCommand ? clock.awake() + LIMITS.checkMs : deadline, options)
}
