import type { Instant } from '../../shared/domain.ts'
import { MINUTE } from '../../shared/time.ts'
import type { Clock } from '../engine/base/clock.ts'
import type { Masker } from '../engine/base/secrets/masker.ts'
import { hashToken, newToken } from '../engine/base/secrets/tokens.ts'

interface AdminAccessDeps {
  clock: Clock
  masker: Masker
}

const CODE_LIFETIME_MS = 5 * MINUTE

export type Admin = 'owner' | 'dashboard'

/** Who may use `/admin`. All of it is new at each start, and is held in memory only. */
export class AdminAccess {
  readonly ownerToken: string
  readonly #deps: AdminAccessDeps
  readonly #holders = new Map<string, Admin>()
  readonly #codeExpiries = new Map<string, Instant>()

  constructor(deps: AdminAccessDeps) {
    this.#deps = deps
    this.ownerToken = this.#tokenFor('owner')
  }

  holderOf(token: string): Admin | undefined {
    return this.#holders.get(hashToken(token))
  }

  /** The code is in the fragment, which a browser sends to no server. */
  dashboardLink(url: string): string {
    const code = newToken('owner')
    this.#codeExpiries.set(hashToken(code), this.#deps.clock.now() + CODE_LIFETIME_MS)
    return `${url}/#code=${code}`
  }

  /** A dashboard token for a link's code, once. */
  redeem(code: string): string | undefined {
    const expiry = this.#codeExpiries.get(hashToken(code)) ?? -Infinity
    this.#codeExpiries.delete(hashToken(code))
    return this.#deps.clock.now() < expiry ? this.#tokenFor('dashboard') : undefined
  }

  #tokenFor(holder: Admin): string {
    const token = newToken('owner')
    this.#holders.set(hashToken(token), holder)
    // So that the safety check sends no Call that holds it.
    this.#deps.masker.learn('toolwatch', token, true)
    return token
  }
}
