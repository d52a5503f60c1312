import {
  type Era,
  eraOf,
  LEGACY_REVISIONS,
  MODERN_REVISION,
  NEWEST_LEGACY_REVISION,
  REVISIONS,
} from '../../../../mcp/eras.ts'
import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { objectOf } from '../../../../mcp/json.ts'
import { notificationMessage } from '../../../../mcp/messages.ts'
import type { Method } from '../../../../mcp/methods.ts'
import { SECOND } from '../../../../shared/time.ts'
import { within } from '../../base/pacing.ts'
import type { Channel } from '../channel.ts'
import { Drafts } from '../drafts.ts'
import { type Fault, isTemporary, protocolFault, quoted } from '../fault.ts'
import type { Outgoing, RpcReply } from '../transport.ts'
import type { Greeting, UpstreamOptions } from '../types.ts'
import { greetingIn } from './greeting.ts'
import { otherThanPin, refusedPin, unknownPin } from './pinned.ts'
import { errorFault } from './refusals.ts'

const INITIALIZED: Method = 'notifications/initialized'
/** How long `server/discover` may go unanswered before `initialize` is tried beside it. */
const PATIENCE_MS = { unknown: 3 * SECOND, modern: 15 * SECOND }
/** The errors with which a server of the modern era alone refuses `initialize`. */
const WRONG_ERA = new Set<unknown>([
  ERROR_CODE.unsupportedRevision,
  ERROR_CODE.methodNotFound,
  ERROR_CODE.headerMismatch,
])

/** One way of shaking hands did not work. */
interface Setback {
  fault: Fault
  /** The other way would fare no better. */
  final?: boolean
  /** Of the JSON-RPC error, if there was one. */
  code?: number
}

type Attempt = Greeting | Setback

function isGreeting(attempt: Attempt | undefined): attempt is Greeting {
  return attempt !== undefined && !('fault' in attempt)
}

/** The revisions that a reply to `server/discover` names, if it comes from a modern server. */
function revisionsIn(reply: RpcReply): unknown[] | undefined {
  let named: unknown
  if (reply.kind === 'result') named = reply.value.supportedVersions
  else if (reply.kind === 'error' && reply.code === ERROR_CODE.unsupportedRevision) {
    named = objectOf(reply.data).supported
  }
  return Array.isArray(named) ? named : undefined
}

/** A server that speaks both eras is spoken to in its client's. */
export function isForLegacy({ client }: UpstreamOptions): boolean {
  return client !== undefined && eraOf(client.revision) === 'legacy'
}

/** Finds the revision that both sides speak: by `server/discover`, or else by `initialize`. */
export class Handshake {
  readonly #channel: Channel
  readonly #options: UpstreamOptions
  /** What earlier sessions showed. It decides what is tried first, never what is accepted. */
  readonly #known: Era | undefined
  #discovering: Outgoing | undefined
  #initializing: Outgoing | undefined

  constructor(channel: Channel, options: UpstreamOptions, known: Era | undefined) {
    this.#channel = channel
    this.#options = options
    this.#known = known
  }

  /** Rejects with a `Fault`. */
  async run(): Promise<Greeting> {
    const channel = this.#channel
    const attempt = await this.#attempt()
    if (!isGreeting(attempt)) throw attempt.fault
    if (eraOf(attempt.revision) === 'modern') return attempt
    channel.transport.agree?.(attempt.revision)
    // A server that mishandles this notification may still list and call; if not, those will say.
    const fault = await channel.post(notificationMessage(INITIALIZED))
    if (fault && channel.gone) throw fault
    return attempt
  }

  /** Stops waiting for the answers that have not come. */
  abandon(): void {
    for (const request of [this.#discovering, this.#initializing]) {
      if (request) this.#channel.drop(request)
    }
  }

  #attempt(): Promise<Attempt> {
    const { revision } = this.#options
    if (revision !== undefined) return this.#only(revision)
    // Over Streamable HTTP, discovering is one cheap request, and finds a server that was upgraded.
    const isHttp = this.#channel.transport.kind === 'http'
    const legacyFirst = this.#known === 'legacy' && (!isHttp || isForLegacy(this.#options))
    return legacyFirst ? this.#legacyFirst() : this.#modernFirst()
  }

  async #only(revision: string): Promise<Attempt> {
    if (!REVISIONS.includes(revision)) return { fault: unknownPin(revision) }
    const attempt = await (eraOf(revision) === 'modern' ? this.#discover() : this.#initialize())
    if (!isGreeting(attempt)) return { fault: refusedPin(revision, attempt.fault) }
    return attempt.revision === revision
      ? attempt
      : { fault: otherThanPin(revision, [attempt.revision]) }
  }

  async #legacyFirst(): Promise<Attempt> {
    const older = await this.#initialize()
    const { gone, transport } = this.#channel
    if (isGreeting(older) || gone || transport.kind === 'sse') return older
    const newer = await within(this.#options.clock, PATIENCE_MS.unknown, this.#discover())
    return isGreeting(newer) ? newer : older
  }

  /**
   * Silence may be an old server that ignores `server/discover` or a slow start, and only an answer
   * tells which. So that request is left standing while `initialize` is tried.
   */
  async #modernFirst(): Promise<Attempt> {
    const { clock } = this.#options
    const channel = this.#channel
    const found: { newer?: Attempt } = {}
    const discovered = this.#discover({ tentative: true }).then((newer) => (found.newer = newer))
    const patience = PATIENCE_MS[this.#known === 'modern' ? 'modern' : 'unknown']
    const early = await within(clock, patience, discovered)
    if (isGreeting(early) || early?.final) return early

    const older = await this.#initialize()
    // A slow modern server may refuse `initialize` before it has answered the first request.
    if (!isGreeting(older) && older.fault.reason === 'refused' && !channel.gone) {
      await within(clock, PATIENCE_MS.modern, discovered)
    }
    if (this.#discovering) channel.drop(this.#discovering)
    // A child that accepted `initialize` stays in that era; an HTTP server takes each request anew.
    if (isGreeting(older) && channel.transport.kind === 'stdio') return older
    if (!found.newer) return older
    return isGreeting(found.newer) ? found.newer : this.#weigh(found.newer, older)
  }

  /** `server/discover` was refused. What `initialize` got tells if that was about the method. */
  async #weigh(newer: Setback, older: Attempt): Promise<Attempt> {
    const wrongEra = !isGreeting(older) && this.#isWrongEra(older)
    const tokenAtFault = this.#initializing?.renewedToken || wrongEra
    if (newer.fault.failure.stage === 'auth' && tokenAtFault) {
      const again = await within(
        this.#options.clock,
        PATIENCE_MS.modern,
        this.#discover({ tentative: !wrongEra }),
      )
      if (isGreeting(again) || (again && wrongEra)) return again
    }
    // A modern server's refusal of `initialize` is no news: the cause is why it was not discovered.
    return wrongEra && (newer.fault.status ?? 0) > 400 ? newer : older
  }

  #isWrongEra({ code, fault }: Setback): boolean {
    const turnedDown = fault.reason === 'refused' && fault.failure.stage !== 'auth'
    return WRONG_ERA.has(code) || (this.#known === 'modern' && turnedDown && fault.status === 400)
  }

  async #discover({ tentative = false, mayRepeat = true } = {}): Promise<Attempt> {
    const draft = new Drafts('modern', this.#options).own('server/discover')
    const { request, reply: replying } = this.#channel.ask({ ...draft, tentative })
    this.#discovering = request
    const reply = await replying
    if (reply.kind === 'fault') {
      const { fault } = reply
      return { fault, final: !request.sent || this.#channel.gone || this.#isFinal(fault.status) }
    }
    const revisions = revisionsIn(reply)
    const listsOurs = revisions?.includes(MODERN_REVISION) ?? false
    if (revisions && !REVISIONS.some((known) => revisions.includes(known))) {
      return { fault: this.#unknownRevision(revisions), final: true }
    }
    if (revisions && !listsOurs && this.#options.revision !== undefined) {
      const spoken = REVISIONS.filter((known) => revisions.includes(known))
      return { fault: otherThanPin(MODERN_REVISION, spoken) }
    }
    if (reply.kind === 'result') {
      if (listsOurs) return greetingIn(reply, MODERN_REVISION, this.#options)
      return { fault: this.#unknownRevision(revisions) }
    }
    // It refused a revision that it lists, as can happen in the middle of a deployment.
    if (listsOurs && mayRepeat) return this.#discover({ tentative, mayRepeat: false })
    const final = listsOurs || this.#isFinal(request.status)
    return { fault: errorFault(request, reply, this.#options), final }
  }

  /**
   * A gateway in front of a legacy server may answer an unknown method with any status. But a
   * passing outage must not push a modern server into the legacy era, nor a rate limit be ignored.
   */
  #isFinal(status: number | undefined): boolean {
    if (this.#known === undefined) return status === 429
    return this.#known === 'modern' && isTemporary(status)
  }

  async #initialize(): Promise<Attempt> {
    const drafts = new Drafts('legacy', this.#options)
    const { info: clientInfo, capabilities } = drafts.told()
    const wanted = this.#options.revision ?? this.#options.client?.revision
    const asked = LEGACY_REVISIONS.find((known) => known === wanted)
    const params = { protocolVersion: asked ?? NEWEST_LEGACY_REVISION, capabilities, clientInfo }
    const draft = drafts.own('initialize', params)
    const { request, reply: replying } = this.#channel.ask(draft)
    this.#initializing = request
    const reply = await replying
    if (reply.kind === 'fault') return { fault: reply.fault }
    if (reply.kind === 'error') {
      return { fault: errorFault(request, reply, this.#options), code: reply.code }
    }
    const revision = REVISIONS.find((known) => known === reply.value.protocolVersion)
    if (!revision) return { fault: this.#unknownRevision(reply.value.protocolVersion) }
    return greetingIn(reply, revision, this.#options)
  }

  #unknownRevision(revisions: unknown): Fault {
    const named = quoted(JSON.stringify(revisions ?? null), this.#options.mask)
    return protocolFault(
      `The server speaks MCP ${named}, which Toolwatch does not.`,
      `Use a version of the server that speaks one of ${REVISIONS.join(', ')}.`,
    )
  }
}
