import type { historyContract } from '../../../shared/contract/history.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import type { Core } from '../core.ts'

export function historyOperations(_core: Core): Handlers<typeof historyContract> {
  return {}
}
