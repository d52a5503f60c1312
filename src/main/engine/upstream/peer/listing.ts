import type { Failure } from '../../../../shared/contract/checks.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { SECOND } from '../../../../shared/time.ts'
import { within } from '../../base/pacing.ts'
import { asFault, closedFault, Fault, isTemporary } from '../fault.ts'
import {
  CheckFailure,
  type ListedTool,
  type Listing,
  type ListingOptions,
  type ListName,
  type UpstreamOptions,
} from '../types.ts'
import { Handshake } from './handshake.ts'
import { type ListDeadline, listTimeout, Pages } from './pages.ts'
import type { ServerSession } from './server-session.ts'
import type { SessionKeeper } from './session-keeper.ts'

const LEFT_RUNNING =
  'The command may still be working on a Call that timed out or was cancelled, so it was left running. Wait for it, or Restart it.'

/** For prompts and resource templates, which must not hold a Check up for long. */
const SURFACE_MS = 10 * SECOND

/** One list to read, and what to make of it. */
interface Reading<Value> extends ListingOptions {
  name: ListName
  read(session: ServerSession, deadline: ListDeadline): Promise<Value>
}

function deadlineIn(ms: number, { clock }: UpstreamOptions): ListDeadline {
  return { at: clock.awake() + ms, ms }
}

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

async function readFrom<Value>(
  session: ServerSession,
  deadline: ListDeadline,
  options: UpstreamOptions,
  reading: Reading<Value>,
): Promise<Value> {
  session.hold()
  try {
    const breach = session.breach(options.contract())
    if (breach) throw breach
    return await reading.read(session, deadline)
  } catch (error) {
    const fault = asFault(error)
    if (fault.reason === 'timeout' && session.channel.hasAbandonedWork) {
      throw new Fault('timeout', { ...fault.failure, next_step: LEFT_RUNNING })
    }
    // A stuck session is replaced at the next use, but a child is never ended under a Call.
    const stuck = fault.reason === 'timeout' && (!session.isCommand || session.users === 1)
    if ((stuck && !reading.inUse) || endsSession(session, fault)) session.retire()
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

/** Listing changes nothing, so it is repeated if the session was lost. */
async function readRepeating<Value>(
  keeper: SessionKeeper,
  options: UpstreamOptions,
  reading: Reading<Value>,
): Promise<Value> {
  const { clock } = options
  const deadline = deadlineIn(LIMITS.checkMs, options)
  let opening: Promise<ServerSession | undefined> | undefined = keeper.opening
  const kept = keeper.ready
  if (kept) {
    try {
      return await readFrom(kept, deadline, options, reading)
    } catch (error) {
      if (reading.runningOnly) throw error
      const next = successorOf(kept, asFault(error), keeper)
      opening = kept.isCommand ? next : within(clock, deadline.at - clock.awake(), next)
    }
  }
  if (!opening && reading.runningOnly) throw closedFault()
  const session = await (opening ?? keeper.open())
  if (!session) throw listTimeout(reading.name, deadline)
  // A command's start-up has a limit of its own.
  const left = session.isCommand ? deadlineIn(LIMITS.checkMs, options) : deadline
  return readFrom(session, left, options, reading)
}

/** Every page of one list, for a client. */
export function readPages(
  keeper: SessionKeeper,
  options: UpstreamOptions,
  name: ListName,
): Promise<ListedTool[]> {
  return readRepeating(keeper, options, {
    name,
    inUse: true,
    read: (session, deadline) => new Pages(name, session, options, deadline).read(),
  })
}

/** A server that keeps no session can be replaced unnoticed, and its instructions with it. */
async function greetAgain(session: ServerSession, options: UpstreamOptions): Promise<void> {
  const { channel, era, greeting } = session
  if (!('sessionId' in channel.transport) || channel.transport.sessionId !== undefined) return
  const handshake = new Handshake(channel, { ...options, revision: greeting.revision }, era)
  const asking = handshake.run().catch(() => undefined)
  session.greeting = (await within(options.clock, SURFACE_MS, asking)) ?? greeting
  handshake.abandon()
}

/** Reads the whole catalog. */
export function readListing(
  keeper: SessionKeeper,
  options: UpstreamOptions,
  wanted: ListingOptions,
): Promise<Listing> {
  async function read(session: ServerSession, deadline: ListDeadline): Promise<Listing> {
    const pages = new Pages('tools', session, options, deadline)
    const tools = await pages.read()
    if (wanted.surface && !wanted.inUse && session.wasChecked) await greetAgain(session, options)
    session.wasChecked = true
    const warnings = [...pages.warnings, ...session.channel.warnings]
    const { revision, server, json } = session.greeting
    const listing = { protocolVersion: revision, server, tools, warnings, greetingJson: json }
    if (!wanted.surface) return listing

    async function others(name: ListName, declared: boolean): Promise<ListedTool[] | undefined> {
      if (!declared) return []
      return new Pages(name, session, options, deadlineIn(SURFACE_MS, options))
        .read()
        .catch((error: unknown) => {
          warnings.push(`Its ${name} could not be listed. ${asFault(error).message}`)
          return undefined
        })
    }
    const [prompts, templates] = await Promise.all([
      others('prompts', server.has_prompts),
      others('templates', server.has_resources),
    ])
    return { ...listing, prompts, templates }
  }
  return readRepeating(keeper, options, { ...wanted, name: 'tools', read })
}
