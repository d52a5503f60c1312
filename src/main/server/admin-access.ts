import { hash, randomBytes } from 'node:crypto'
import type { Instant } from '../../shared/domain.ts'
import { MINUTE } from '../../shared/time.ts'
import type { Clock } from '../engine/clock.ts'

const CODE_LIFETIME_MS = 5 * MINUTE

export type Admin = 'owner' | 'dashboard'

function newSecret(): string {
  return randomBytes(32).toString('base64url')
}

/** Looking up a digest tells nothing about a secret by how long it takes. */
function digest(secret: string): string {
  return hash('sha256', secret)
}

/** Who may use `/admin`. All of it is new at each start, and is held in memory only. */
export class AdminAccess {
  readonly ownerToken = newSecret()
  readonly #clock: Clock
  readonly #tokens = new Map<string, Admin>([[digest(this.ownerToken), 'owner']])
  readonly #codeExpiries = new Map<string, Instant>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  holderOf(token: string): Admin | undefined {
    return this.#tokens.get(digest(token))
  }

  /** The code is in the fragment, which a browser sends to no server. */
  dashboardLink(url: string): string {
    const code = newSecret()
    this.#codeExpiries.set(digest(code), this.#clock.now() + CODE_LIFETIME_MS)
    return `${url}/#code=${code}`
  }

  /** A dashboard token for a link's code, once. */
  redeem(code: string): string | undefined {
    const expiry = this.#codeExpiries.get(digest(code))
    this.#codeExpiries.delete(digest(code))
    if (expiry === undefined || this.#clock.now() >= expiry) return undefined
    const token = newSecret()
    this.#tokens.set(digest(token), 'dashboard')
    return token
  }
}
