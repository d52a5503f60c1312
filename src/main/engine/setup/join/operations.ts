import type { Handlers } from '../../../../shared/contract/index.ts'
import type { joinContract } from '../../../../shared/contract/join.ts'

export function joinOperations(_deps: object): Handlers<typeof joinContract> {
  return {}
}
