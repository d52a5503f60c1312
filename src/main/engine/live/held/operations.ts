import type { heldContract } from '../../../../shared/contract/held.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'

export function heldOperations(_deps: object): Handlers<typeof heldContract> {
  return {}
}
