import { messageOf } from '../../../../shared/errors.ts'
import { quoted } from '../fault.ts'
import { CheckFailure } from '../types.ts'
import type { OAuthContext } from './grant.ts'

export function authFailure(message: string, nextStep: string): CheckFailure {
  return new CheckFailure({ stage: 'auth', message, next_step: nextStep })
}

export function signInNeeded(message: string): CheckFailure {
  return new CheckFailure({
    stage: 'auth',
    message,
    next_step:
      'Sign in from the Source’s screen, or with `toolwatch connection login` and its name.',
    fix: { action: 'sign_in' },
  })
}

/** Anything that the SDK or our fetch throws. What an authorization server said is untrusted. */
export function oauthFailure(error: unknown, { mask }: OAuthContext): CheckFailure {
  if (error instanceof CheckFailure) return error
  if (error instanceof Error && error.cause instanceof CheckFailure) return error.cause
  const said = quoted(messageOf(error), mask).replace(/\.?$/, '.')
  return authFailure(
    `OAuth failed: ${said}`,
    /regist/i.test(said)
      ? 'Register a client with the provider, and give its id to the Connection (--oauth-client-id).'
      : 'Check the Connection’s client id, secret and scope, and that the server supports OAuth.',
  )
}
