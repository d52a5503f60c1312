import type { Handlers } from '../../../../shared/contract/index.ts'
import type { oauthContract, SignInStatus } from '../../../../shared/contract/oauth.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Login } from './login.ts'
import type { Logins } from './logins.ts'

export function oauthOperations(sources: Sources, logins: Logins): Handlers<typeof oauthContract> {
  function after(
    act?: (login: Login) => Promise<void>,
  ): (input: { source: string }) => Promise<SignInStatus> {
    return async ({ source }) => {
      const login = logins.of(sources.findLive(source))
      await act?.(login)
      return login.status()
    }
  }

  return {
    'oauth.status': after(),
    'oauth.signIn': after((login) => login.signIn()),
    'oauth.cancel': after((login) => login.cancel()),
    'oauth.signOut': after((login) => login.signOut()),
  }
}
