import type { applyContract } from '../../../../shared/contract/apply.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'

export function applyOperations(_deps: object): Handlers<typeof applyContract> {
  return {}
}
