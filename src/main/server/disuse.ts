import type { Cancel } from '../engine/base/clock.ts'
import type { Engine } from '../engine/index.ts'
import type { ClientSessions } from '../engine/live/sessions/client-sessions.ts'

/** In real time. How often an engine with no session is asked whether its other work has ended. */
const BUSY_POLL_MS = 100

/** Tells when nobody depends on an engine any more. */
export class Disuse {
  readonly #engine: Engine
  readonly #watchers = new Set<() => void>()
  #followed: ClientSessions | undefined
  #bridges = 0
  #operations = 0

  constructor(engine: Engine) {
    this.#engine = engine
    this.#follow()
    // A restore replaces the services, and announces a change.
    engine.subscribe(() => this.#follow())
  }

  /** A connected bridge counts as a session, even after a restore has ended its own. */
  countBridges(count: number): void {
    this.#bridges = count
    this.#tell()
  }

  /** What an `unless` of `after` looks at has changed. */
  readonly reconsider = (): void => this.#tell()

  /** Runs an operation that must not be cut short. It does not count as a session. */
  async during<Result>(operation: () => Promise<Result>): Promise<Result> {
    this.#operations++
    try {
      return await operation()
    } finally {
      this.#operations--
    }
  }

  /** Calls `then` once no session has been live for `ms`, and no operation or sign-in is under way. */
  after(ms: number, then: () => void, unless?: () => boolean): Cancel {
    const { services } = this.#engine
    let cancelTimer: Cancel | undefined
    const stop = (): void => {
      cancelTimer?.()
      this.#watchers.delete(look)
    }
    const look = (): void => {
      cancelTimer?.()
      if (this.#bridges > 0 || services().sessions.all().length > 0 || unless?.()) return
      if (ms > 0) cancelTimer = services().clock.after(ms, finish)
      else finish()
    }
    const finish = (): void => {
      if (this.#operations > 0 || services().logins.awaitsBrowser) {
        const timer = setTimeout(finish, BUSY_POLL_MS).unref()
        cancelTimer = () => clearTimeout(timer)
        return
      }
      stop()
      then()
    }
    this.#watchers.add(look)
    look()
    return stop
  }

  #follow(): void {
    const { sessions } = this.#engine.services()
    if (sessions === this.#followed) return
    this.#followed = sessions
    sessions.started.on(this.#tell)
    sessions.ended.on(this.#tell)
    this.#tell()
  }

  readonly #tell = (): void => {
    for (const look of this.#watchers) look()
  }
}
