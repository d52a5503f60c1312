import type { accessContract } from '../../../shared/contract/access.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import type { Core } from '../core.ts'

export function accessOperations(_core: Core): Handlers<typeof accessContract> {
  return {}
}
