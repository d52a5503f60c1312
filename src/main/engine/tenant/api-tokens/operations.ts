import type { apiTokenContract } from '../../../../shared/contract/access.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import type { ApiTokenDeps } from './api-tokens.ts'
import { replaceSigningKey } from './signing-key.ts'

export function apiTokenOperations(deps: ApiTokenDeps): Handlers<typeof apiTokenContract> {
  return {
    async 'apiTokens.issue'({ jwk_json, permissions }) {
      const { issueApiToken } = await import('./api-tokens.ts')
      return issueApiToken(deps, jwk_json, permissions)
    },

    'apiTokens.revokeAll'() {
      replaceSigningKey(deps.home)
      return {}
    },
  }
}
