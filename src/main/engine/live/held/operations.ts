import type { heldContract } from '../../../../shared/contract/held.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'

export function heldOperations(_deps: object): Partial<Handlers<typeof heldContract>> {
  return {}
}
