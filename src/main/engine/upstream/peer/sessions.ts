import { MODERN_REVISION } from '../../../../shared/limits.ts'
import { asFault, closedFault } from '../fault.ts'
import { Cookies } from '../http/cookies.ts'
import type { UpstreamOptions } from '../types.ts'
import type { Era } from './handshake.ts'
import { Opening } from './opening.ts'
import { Session } from './session.ts'

function eraOf(revision: string | undefined): Era {
  if (revision === undefined) return undefined
  return revision === MODERN_REVISION ? 'modern' : 'legacy'
}

/** Keeps one session with a server, opening it on demand and again when it is lost. */
export class Sessions {
  /** How many have been opened so far. */
  opened = 0
  closed = false
  readonly #options: UpstreamOptions
  readonly #onOpen: (session: Session) => void
  /** The current session, and lost ones whose last requests are still under way. */
  readonly #live = new Set<Session>()
  readonly #cookies = new Cookies()
  #current: Session | undefined
  #opening: { attempt: Opening; session: Promise<Session> } | undefined
  #era: Era

  constructor(options: UpstreamOptions, onOpen: (session: Session) => void) {
    this.#options = options
    this.#onOpen = onOpen
    this.#era = eraOf(options.knownRevision)
  }

  /** The session, if one can be used at once. */
  get ready(): Session | undefined {
    return this.#current?.usable ? this.#current : undefined
  }

  /** Rejects with a `Fault`. */
  async open(): Promise<Session> {
    // One child per Connection: the last one ends before the next starts.
    if (!this.ready && this.#current?.isCommand) await this.#current.ended
    if (this.closed) throw closedFault()
    if (this.ready) return this.ready
    if (!this.#opening) {
      const attempt = new Opening(this.#options, this.#era, this.#cookies)
      this.#opening = { attempt, session: this.#adopt(attempt) }
    }
    return this.#opening.session
  }

  async #adopt(attempt: Opening): Promise<Session> {
    try {
      const session = new Session(await attempt.opened)
      this.opened++
      this.#era = eraOf(session.greeting.revision)
      this.#current = session
      this.#live.add(session)
      void session.ended.then(() => this.#live.delete(session))
      session.channel.onGone = () => session.retire()
      if (session.channel.gone) session.retire()
      else this.#onOpen(session)
      return session
    } catch (error) {
      // The probe itself may be what hangs an old server.
      if (asFault(error).ending === 'timeout') this.#era = this.#era ? undefined : 'legacy'
      throw error
    } finally {
      this.#opening = undefined
    }
  }

  async close(): Promise<void> {
    this.closed = true
    if (this.#opening) {
      this.#opening.attempt.stop()
      await Promise.allSettled([this.#opening.session])
    }
    const sessions = [...this.#live]
    for (const session of sessions) session.close()
    await Promise.all(sessions.map((session) => session.ended))
  }
}
