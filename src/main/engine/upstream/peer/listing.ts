import type { Failure } from '../../../../shared/contract/checks.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { within } from '../../base/pacing.ts'
import { asFault, type Fault } from '../fault.ts'
import { CheckFailure, type Listing, type UpstreamOptions } from '../types.ts'
import { checkTimeout, Pages } from './pages.ts'
import type { Session } from './session.ts'
import type { Sessions } from './sessions.ts'

function masked({ fix, ...failure }: Failure, { mask }: UpstreamOptions): Failure {
  const leaks = fix?.action === 'use_url' && mask(fix.url) !== fix.url
  return {
    ...failure,
    message: mask(failure.message),
    next_step: mask(failure.next_step),
    ...(fix && !leaks && { fix }),
  }
}

/** Whether the server may have restarted or changed under the session, so that a new one helps. */
function doubtsSession(session: Session, { failure, ending, status }: Fault): boolean {
  if (session.channel.gone) return true
  if (session.isCommand) return false
  return ending === 'connection_lost' || status === 400 || status === 404 || isBreach(failure)
}

function isBreach(failure: Failure): boolean {
  return failure.stage === 'protocol' && failure.fix?.action === 'use_extended'
}

async function readFrom(
  session: Session,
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
    // A stuck session is replaced at the next use, but a child is never ended under a Call.
    const stuck = fault.ending === 'timeout' && (!session.isCommand || session.users === 1)
    if (stuck || doubtsSession(session, fault)) session.retire()
    throw fault
  } finally {
    session.release()
  }
}

async function read(sessions: Sessions, options: UpstreamOptions): Promise<Listing> {
  const { clock } = options
  const deadline = clock.awake() + LIMITS.checkMs
  let opening: Promise<Session | undefined> | undefined
  const kept = sessions.ready
  if (kept) {
    try {
      return await readFrom(kept, deadline, options)
    } catch (error) {
      // Listing changes nothing, so it may be repeated on a new session.
      if (kept.usable || asFault(error).ending === 'timeout') throw error
      if (!kept.isCommand) opening = within(clock, deadline - clock.awake(), sessions.open())
    }
  }
  const session = await (opening ?? sessions.open())
  if (!session) throw checkTimeout()
  // A command's start-up has a limit of its own.
  return readFrom(session, session.isCommand ? clock.awake() + LIMITS.checkMs : deadline, options)
}

export async function readListing(sessions: Sessions, options: UpstreamOptions): Promise<Listing> {
  try {
    return await read(sessions, options)
  } catch (error) {
    throw new CheckFailure(masked(asFault(error).failure, options))
  }
}
