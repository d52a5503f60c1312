import type { Handlers } from '../../../../shared/contract/index.ts'
import type { lintContract } from '../../../../shared/contract/lint.ts'

export function lintOperations(_deps: object): Partial<Handlers<typeof lintContract>> {
  return {}
}
