import type { Handlers } from '../../../shared/contract/index.ts'
import type { oauthContract } from '../../../shared/contract/oauth.ts'
import type { Core } from '../core.ts'

export function oauthOperations(_core: Core): Handlers<typeof oauthContract> {
  return {}
}
