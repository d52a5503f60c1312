import { findEngine } from '../../main/server/discovery.ts'
import { SECOND } from '../../shared/time.ts'

const POLL_MS = 50
/** An engine that has just gone is usually being replaced: by the app, or by a restart. */
const REPLACEMENT_MS = 1.5 * SECOND
export const PATIENCE_MS = 45 * SECOND

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => void setTimeout(resolve, ms))
}

/** Knows where the data folder's engine listens. */
export class EngineLink {
  readonly #home: string
  readonly #env: NodeJS.ProcessEnv
  #url: string | undefined
  #metOne = false
  #reaching: Promise<string> | undefined

  /** `env` is for an engine that has to be started. */
  constructor(home: string, env: NodeJS.ProcessEnv) {
    this.#home = home
    this.#env = env
  }

  /** Whoever listens at the address next has to prove itself before it is sent the token. */
  forget(): void {
    this.#url = undefined
  }

  async find(): Promise<string | undefined> {
    this.#url ??= (await findEngine(this.#home))?.url
    this.#metOne ||= this.#url !== undefined
    return this.#url
  }

  /** Like `find`, but starts an engine when none runs. */
  reach(): Promise<string> {
    this.#reaching ??= this.#findOrStart().finally(() => (this.#reaching = undefined))
    return this.#reaching
  }

  async #findOrStart(): Promise<string> {
    const since = Date.now()
    let startAt = this.#metOne ? since + REPLACEMENT_MS : 0
    for (;;) {
      const url = await this.find()
      if (url !== undefined) return url
      // Asked after looking, since a start may have had to wait for a large database's rewrite.
      if (Date.now() >= since + PATIENCE_MS) {
        throw new Error(`Another process holds the data folder ${this.#home} and does not answer.`)
      }
      if (Date.now() < startAt) await pause(POLL_MS)
      else {
        await (await import('./start-engine.ts')).startEngine(this.#home, this.#env)
        startAt = Date.now() + REPLACEMENT_MS
      }
    }
  }
}
