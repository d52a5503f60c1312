import type { clientsContract } from '../../../shared/contract/clients.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import type { Core } from '../core.ts'

export function clientsOperations(_core: Core): Handlers<typeof clientsContract> {
  return {}
}
