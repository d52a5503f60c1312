import { ToolwatchError } from '../../../../shared/errors.ts'
import { SECOND } from '../../../../shared/time.ts'
import { Signal } from '../events.ts'
import type { Keychain } from './keychain.ts'

/** In real time. A keychain that takes longer is waiting for its user. */
const STOPPING_MS = SECOND

/** The keychain as one opening of the store uses it: once that stops, nothing waits for a prompt. */
export class KeychainRequests implements Keychain {
  /** The keychain has answered after having refused. */
  readonly unlocked = new Signal()
  readonly #keychain: Keychain
  /** For each open request, what starts its last wait. */
  readonly #open = new Set<() => void>()
  #state: 'open' | 'refusing' | 'stopping' | 'abandoned' = 'open'

  constructor(keychain: Keychain) {
    this.#keychain = keychain
  }

  get(account: string): Promise<string | undefined> {
    return this.#ask(() => this.#keychain.get(account))
  }

  set(account: string, value: string): Promise<void> {
    return this.#ask(() => this.#keychain.set(account, value))
  }

  delete(account: string): Promise<void> {
    return this.#ask(() => this.#keychain.delete(account))
  }

  /** Requests are still made, since a refreshed token must be kept, but given up if one hangs. */
  stop(): void {
    if (this.#state === 'stopping' || this.#state === 'abandoned') return
    this.#state = 'stopping'
    for (const hurry of this.#open) hurry()
  }

  async #ask<Result>(request: () => Promise<Result>): Promise<Result> {
    if (this.#state === 'abandoned') throw unanswered()
    const late = Promise.withResolvers<never>()
    let timer: NodeJS.Timeout | undefined
    const hurry = (): void => {
      timer = setTimeout(() => {
        this.#state = 'abandoned'
        this.#keychain.abandon?.()
        late.reject(unanswered())
      }, STOPPING_MS)
    }
    if (this.#state === 'stopping') hurry()
    else this.#open.add(hurry)
    try {
      const result = await Promise.race([request(), late.promise])
      if (this.#state === 'refusing') {
        this.#state = 'open'
        this.unlocked.emit()
      }
      return result
    } catch (error) {
      if (this.#state === 'open') this.#state = 'refusing'
      throw error
    } finally {
      clearTimeout(timer)
      this.#open.delete(hurry)
    }
  }
}

function unanswered(): ToolwatchError {
  const message = 'Toolwatch stopped while the keychain was waiting to be unlocked.'
  return new ToolwatchError('keychain_unavailable', message)
}
