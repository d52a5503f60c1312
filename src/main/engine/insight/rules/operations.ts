import type { Handlers } from '../../../../shared/contract/index.ts'
import type { ruleContract } from '../../../../shared/contract/rules.ts'

export function ruleOperations(_deps: object): Handlers<typeof ruleContract> {
  return {}
}
