import type { Handlers } from '../../../shared/contract/index.ts'
import type { playgroundContract } from '../../../shared/contract/playground.ts'
import type { Core } from '../core.ts'

export function playgroundOperations(_core: Core): Handlers<typeof playgroundContract> {
  return {}
}
