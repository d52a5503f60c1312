import { isJsonObject, type JsonObject } from '../../../../mcp/json.ts'
import type { ServerInfo } from '../../../../shared/contract/checks.ts'
import { CONTRACTS, MODERN_REVISION } from '../../../../shared/limits.ts'
import { SECOND } from '../../../../shared/time.ts'
import { within } from '../../base/pacing.ts'
import type { Channel } from '../channel.ts'
import { Fault, protocolFault, quoted } from '../fault.ts'
import { CLIENT_INFO, draft, notification } from '../messages.ts'
import type { Outgoing, Reply, RpcError } from '../transport.ts'
import type { UpstreamOptions } from '../types.ts'

/** What a server said about itself. */
export interface Greeting {
  revision: string
  server: ServerInfo
  hasTools: boolean
  announcesChanges: boolean
}

/** What earlier sessions showed. It decides what is tried first, never what is accepted. */
export type Era = 'modern' | 'legacy' | undefined

const KNOWN_REVISIONS = CONTRACTS.extended.revisions
const NEWEST_LEGACY = '2025-11-25'
const UNSUPPORTED_VERSION = -32022
/** How long `server/discover` may go unanswered before `initialize` is tried beside it. */
const PATIENCE_MS = { unknown: 3 * SECOND, modern: 15 * SECOND }
/** These say nothing about a server's era, and `initialize` would fare no better. */
const CONCLUSIVE_STATUSES = new Set([401, 407, 429, 502, 503, 504])

function objectAt(value: unknown, key: string): JsonObject | undefined {
  const member = isJsonObject(value) ? value[key] : undefined
  return isJsonObject(member) ? member : undefined
}

function greeting(revision: string, result: JsonObject, { mask }: UpstreamOptions): Greeting {
  const info = objectAt(result._meta, 'io.modelcontextprotocol/serverInfo') ?? result.serverInfo
  const told = (key: string): string | null => {
    const value = isJsonObject(info) ? info[key] : undefined
    return typeof value === 'string' ? quoted(value, mask) : null
  }
  const tools = objectAt(result.capabilities, 'tools')
  return {
    revision,
    server: {
      name: told('name'),
      version: told('version'),
      has_prompts: objectAt(result.capabilities, 'prompts') !== undefined,
      has_resources: objectAt(result.capabilities, 'resources') !== undefined,
    },
    hasTools: tools !== undefined,
    announcesChanges: tools?.listChanged === true,
  }
}

/** A JSON-RPC error to a request of a Check. An HTTP status that came with it decides the stage. */
export function errorFault(
  { method, status }: Outgoing,
  error: RpcError,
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

function unknownRevision(revisions: unknown, { mask }: UpstreamOptions): Fault {
  return protocolFault(
    `The server speaks MCP ${quoted(JSON.stringify(revisions ?? null), mask)}, which Toolwatch does not.`,
    `Use a version of the server that speaks one of ${KNOWN_REVISIONS.join(', ')}.`,
  )
}

/** The revisions that a reply to `server/discover` names, if it comes from a modern server. */
function revisionsIn(reply: Reply): unknown[] | undefined {
  let named: unknown
  if (reply.kind === 'result') named = reply.value.supportedVersions
  else if (reply.kind === 'error' && reply.code === UNSUPPORTED_VERSION) {
    named = isJsonObject(reply.data) ? reply.data.supported : undefined
  }
  return Array.isArray(named) ? named : undefined
}

/** A greeting from a modern server, a fault that settles the matter, or undefined for "older". */
async function discover(
  channel: Channel,
  options: UpstreamOptions,
  onAsked?: (request: Outgoing) => void,
): Promise<Greeting | Fault | undefined> {
  const { request, reply: replying } = channel.ask(draft('server/discover', {}, true))
  onAsked?.(request)
  const reply = await replying
  if (reply.kind === 'fault') {
    const { fault } = reply
    const conclusive = !request.sent || channel.gone || CONCLUSIVE_STATUSES.has(fault.status ?? 0)
    return conclusive ? fault : undefined
  }
  const revisions = revisionsIn(reply)
  if (revisions?.includes(MODERN_REVISION)) {
    if (reply.kind === 'result') return greeting(MODERN_REVISION, reply.value, options)
    // It refused a revision that it lists, as can happen in the middle of a deployment.
    return onAsked ? discover(channel, options) : errorFault(request, reply, options)
  }
  if (revisions && !KNOWN_REVISIONS.some((known) => revisions.includes(known))) {
    return unknownRevision(revisions, options)
  }
  const conclusive = reply.kind === 'error' && CONCLUSIVE_STATUSES.has(request.status ?? 0)
  return conclusive ? errorFault(request, reply, options) : undefined
}

async function initialize(channel: Channel, options: UpstreamOptions): Promise<Greeting | Fault> {
  const params = { protocolVersion: NEWEST_LEGACY, capabilities: {}, clientInfo: CLIENT_INFO }
  const { request, reply: replying } = channel.ask(draft('initialize', params, false))
  const reply = await replying
  if (reply.kind === 'fault') return reply.fault
  if (reply.kind === 'error') return errorFault(request, reply, options)
  const revision = KNOWN_REVISIONS.find((known) => known === reply.value.protocolVersion)
  if (!revision) return unknownRevision(reply.value.protocolVersion, options)
  return greeting(revision, reply.value, options)
}

function isGreeting(outcome: Greeting | Fault | undefined): outcome is Greeting {
  return outcome !== undefined && !(outcome instanceof Fault)
}

async function legacyFirst(channel: Channel, options: UpstreamOptions): Promise<Greeting | Fault> {
  const older = await initialize(channel, options)
  if (isGreeting(older) || channel.gone || channel.transport.kind === 'sse') return older
  const newer = await within(options.clock, PATIENCE_MS.unknown, discover(channel, options))
  return isGreeting(newer) ? newer : older
}

/**
 * Silence may be an old server that ignores the probe or a slow start, and only an answer tells
 * which. So the probe is left standing while `initialize` is tried.
 */
async function modernFirst(
  channel: Channel,
  options: UpstreamOptions,
  era: Era,
): Promise<Greeting | Fault> {
  const probe: { request?: Outgoing; outcome?: Greeting | Fault } = {}
  const probing = discover(channel, options, (request) => (probe.request = request))
  const answered = probing.then((outcome) => (probe.outcome = outcome))
  await within(options.clock, PATIENCE_MS[era === 'modern' ? 'modern' : 'unknown'], answered)
  const early = probe.outcome
  if (early) return early

  const older = await initialize(channel, options)
  // A slow modern server may refuse `initialize` before it has answered the probe.
  if (!isGreeting(older) && older.ending === 'refused' && !channel.gone) {
    await within(options.clock, PATIENCE_MS.modern, answered)
  }
  if (probe.request) channel.drop(probe.request)
  // A child that accepted `initialize` stays in that era; an HTTP server takes each request anew.
  if (isGreeting(older) && channel.transport.kind === 'stdio') return older
  return isGreeting(probe.outcome) ? probe.outcome : older
}

/** Finds the revision that both sides speak, or throws a `Fault`. */
export async function shakeHands(
  channel: Channel,
  options: UpstreamOptions,
  era: Era,
): Promise<Greeting> {
  const outcome = await (era === 'legacy'
    ? legacyFirst(channel, options)
    : modernFirst(channel, options, era))
  if (!isGreeting(outcome)) throw outcome
  if (outcome.revision === MODERN_REVISION) return outcome
  channel.transport.agree?.(outcome.revision)
  // A server that mishandles this notification may still list and call; if not, those will say.
  const fault = await channel.post(notification('notifications/initialized'))
  if (fault && channel.gone) throw fault
  return outcome
}
