import type { fitContract } from '../../../shared/contract/fit.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import type { Core } from '../core.ts'

export function fitOperations(_core: Core): Handlers<typeof fitContract> {
  return {}
}
