import { type Era, eraOf } from '../../../../mcp/eras.ts'
import { asFault, closedFault, type Fault } from '../fault.ts'
import { Cookies } from '../http/cookies.ts'
import type { UpstreamOptions } from '../types.ts'
import { isForLegacy } from './handshake.ts'
import { Opening } from './opening.ts'
import { type Answered, blamesSessionId, isTurnedDown, tryOut } from './refusals.ts'
import { ServerSession } from './server-session.ts'

/** What came of doubting a session. */
export type Recovery =
  /** The session was not the trouble. */
  | { kind: 'kept' }
  /** The server had dropped it, and a new one works. `trial` is how the old one was refused. */
  | { kind: 'renewed'; trial: Answered | undefined }
  /** The server refuses it, and no new one could be opened. */
  | { kind: 'failed'; fault: Fault }

/** Keeps one session with a server, opening it on demand and again when it is lost. */
export class SessionKeeper {
  /** How many have been opened so far. */
  opened = 0
  closed = false
  readonly #options: UpstreamOptions
  readonly #onOpen: (session: ServerSession) => void
  /** The current session, and lost ones whose last requests are still under way. */
  readonly #live = new Set<ServerSession>()
  readonly #attempts = new Set<Opening>()
  readonly #recoveries = new WeakMap<ServerSession, Promise<Recovery>>()
  readonly #cookies = new Cookies()
  #current: ServerSession | undefined
  #opening: Promise<ServerSession> | undefined
  #era: Era | undefined

  constructor(options: UpstreamOptions, onOpen: (session: ServerSession) => void) {
    this.#options = options
    this.#onOpen = onOpen
    const known = options.knownRevision === undefined ? undefined : eraOf(options.knownRevision)
    this.#era = isForLegacy(options) ? 'legacy' : known
  }

  /** The session, if one can be used at once. */
  get ready(): ServerSession | undefined {
    return this.#current?.usable && !this.closed ? this.#current : undefined
  }

  /** The session that is on its way, if one is. */
  get opening(): Promise<ServerSession> | undefined {
    return this.#opening
  }

  /** Rejects with a `Fault`. */
  async open(): Promise<ServerSession> {
    // One child per Connection: the last one ends before the next starts.
    if (!this.ready && this.#current?.isCommand) await this.#current.ended
    if (this.ready) return this.ready
    this.#opening ??= this.#connect()
      .then((session) => this.#adopt(session))
      .finally(() => (this.#opening = undefined))
    return this.#opening
  }

  /**
   * Finds out whether the server has dropped `session`, and replaces it if so. Requests that were
   * refused together share one inquiry. Never rejects.
   */
  recover(session: ServerSession, fault: Fault | undefined): Promise<Recovery> {
    const known = this.#recoveries.get(session)
    if (known) return known
    const recovery = this.#recover(session, fault !== undefined && blamesSessionId(fault))
      .catch((error: unknown): Recovery => ({ kind: 'failed', fault: asFault(error) }))
      .then((found) => {
        if (found.kind !== 'renewed') this.#recoveries.delete(session)
        return found
      })
    this.#recoveries.set(session, recovery)
    return recovery
  }

  /** A session may hold the user's state, so it is given up only for one that does better. */
  async #recover(doubted: ServerSession, blamed: boolean): Promise<Recovery> {
    const { clock } = this.#options
    let trial: Answered | undefined
    // No trial is needed once another request has had a 404 for the session.
    if (!doubted.channel.gone) {
      trial = await tryOut(doubted, clock)
      if (!blamed && !(trial && isTurnedDown(trial))) return { kind: 'kept' }
    }
    const next = await (doubted.usable ? this.#connect() : this.open())
    const second = await tryOut(next, clock)
    const works = second !== undefined && second.reply.kind !== 'fault' && !isTurnedDown(second)
    if (next !== this.#current) {
      if (works && doubted === this.#current && !this.#opening) this.#adopt(next)
      else next.retire()
    }
    if (!works) return { kind: 'kept' }
    return { kind: 'renewed', trial }
  }

  async #connect(): Promise<ServerSession> {
    if (this.closed) throw closedFault()
    const attempt = new Opening(this.#options, this.#era, this.#cookies)
    this.#attempts.add(attempt)
    try {
      const session = new ServerSession(await attempt.opened, this.#options)
      this.#era = session.era
      this.#live.add(session)
      void session.ended.then(() => this.#live.delete(session))
      return session
    } catch (error) {
      // `server/discover` itself may be what hangs an old server, so the order is turned round.
      if (asFault(error).reason === 'timeout') this.#era = this.#era ? undefined : 'legacy'
      throw error
    } finally {
      this.#attempts.delete(attempt)
    }
  }

  #adopt(session: ServerSession): ServerSession {
    this.#current?.retire()
    this.#current = session
    this.opened++
    if (session.usable) this.#onOpen(session)
    return session
  }

  async close(): Promise<void> {
    this.closed = true
    const attempts = [...this.#attempts]
    for (const attempt of attempts) attempt.stop()
    if (attempts.length > 0) await Promise.allSettled(attempts.map(({ opened }) => opened))
    const sessions = [...this.#live]
    for (const session of sessions) session.close()
    await Promise.all(sessions.map((session) => session.ended))
  }
}
