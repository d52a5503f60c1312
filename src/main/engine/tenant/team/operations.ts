import type { Handlers } from '../../../../shared/contract/index.ts'
import type { teamContract } from '../../../../shared/contract/team.ts'

export function teamOperations(_deps: object): Handlers<typeof teamContract> {
  return {}
}
