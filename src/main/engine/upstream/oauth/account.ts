import { SECOND } from '../../../../shared/time.ts'
import type { Bearer } from '../types.ts'
import { authFailure, oauthFailure, signInNeeded } from './failures.ts'
import { joinScopes, type Grant, type OAuthContext, type OAuthTarget } from './grant.ts'

/** After a refresh that failed early, how long the token that is still good is used as it is. */
const RETRY_MS = 10 * SECOND

/** The tokens of one Connection, renewed by one request at a time. */
export class Account {
  /** Pending while tokens are being fetched or stored. */
  renewing: Promise<string> | undefined
  readonly #context: OAuthContext
  readonly #onChange: (grant: Grant) => Promise<void>
  #grant: Grant | undefined
  #challenge = ''

  constructor(context: OAuthContext, onChange: (grant: Grant) => Promise<void>) {
    this.#context = context
    this.#onChange = onChange
  }

  get grant(): Grant | undefined {
    return this.#grant
  }

  set grant(grant: Grant | undefined) {
    const { tokens, issuer } = grant ?? {}
    for (const secret of [
      tokens?.accessToken,
      tokens?.refreshToken,
      issuer?.client?.client_secret,
    ]) {
      if (secret) this.#context.learn(secret)
    }
    this.#grant = grant
  }

  bearer(target: OAuthTarget): Bearer {
    const { origin } = new URL(target.url)
    // A URL that is read from a variable can move without an edit of the Connection.
    const moved = (): Promise<never> | undefined =>
      this.#grant && this.#grant.origin !== origin
        ? Promise.reject(signInNeeded('The sign-in was for another address.'))
        : undefined
    return {
      token: () => moved() ?? this.#token(target),
      renew: (token, status, challenge) =>
        moved() ?? this.#refused(target, token, status, challenge),
    }
  }

  #refused(
    target: OAuthTarget,
    token: string | undefined,
    status: number,
    challenge: string,
  ): Promise<string> {
    this.#challenge = challenge
    if (status === 403) return this.#askForScope(target)
    // Of several requests refused together, only the first has to renew.
    const current = this.#grant?.tokens?.accessToken
    if (this.renewing || !current || current === token) return this.#renew(target)
    return Promise.resolve(current)
  }

  #token(target: OAuthTarget): ReturnType<Bearer['token']> {
    const { clock } = this.#context
    const tokens = this.#grant?.tokens
    const asClient = target.auth.grant === 'client_credentials'
    // A client's first request goes without a token: the 401 says where to get one.
    if (!tokens) return asClient && !this.#grant ? undefined : this.#renew(target)
    const { accessToken, expiresAt = Infinity, refreshAt = Infinity } = tokens
    const renewable = asClient || tokens.refreshToken !== undefined
    if (clock.now() < (renewable ? refreshAt : expiresAt)) return accessToken
    return this.#renew(target).catch((error: unknown) => {
      if (clock.now() >= expiresAt || this.#grant?.tokens !== tokens) throw error
      tokens.refreshAt = Math.min(clock.now() + RETRY_MS, expiresAt)
      return accessToken
    })
  }

  #renew(target: OAuthTarget): Promise<string> {
    this.renewing ??= this.#fetch(target)
      .catch((error: unknown) => Promise.reject(oauthFailure(error, this.#context)))
      .finally(() => (this.renewing = undefined))
    return this.renewing
  }

  async #fetch(target: OAuthTarget): Promise<string> {
    const last = this.#grant
    const asClient = target.auth.grant === 'client_credentials'
    if (asClient || last?.tokens) {
      const { clientCredentials, refresh } = await import('./flows.ts')
      const occasion = { target, context: this.#context, challenge: this.#challenge, last }
      const next = asClient
        ? await clientCredentials(occasion)
        : last && { ...last, tokens: await refresh(occasion) }
      // A sign-in or sign-out meanwhile has the last word.
      if (next && this.#grant === last) await this.#change(next)
    }
    const token = this.#grant?.tokens?.accessToken
    if (token) return token
    throw signInNeeded(
      this.#grant ? 'The sign-in has lapsed.' : 'This Connection is not signed in.',
    )
  }

  #change(grant: Grant): Promise<void> {
    this.grant = grant
    return this.#onChange(grant)
  }

  /** A refresh cannot widen scope, and a request that got 403 is not sent again. */
  async #askForScope(target: OAuthTarget): Promise<never> {
    const { readChallenge } = await import('./flows.ts')
    const { scope } = readChallenge(this.#challenge)
    await this.renewing?.catch(() => undefined)
    const last = this.#grant
    const asClient = target.auth.grant === 'client_credentials'
    if (last) {
      const wantedScope = joinScopes(last.tokens?.scope, last.wantedScope, scope)
      await this.#change({ ...last, wantedScope, ...(asClient && { tokens: undefined }) })
    }
    const message = `The server asks for more access than was granted${scope ? `: ${scope}` : ''}.`
    throw asClient
      ? authFailure(
          message,
          'The next request asks for it. If this recurs, grant it to the client.',
        )
      : signInNeeded(message)
  }
}
