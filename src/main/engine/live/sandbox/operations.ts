import type { Handlers } from '../../../../shared/contract/index.ts'
import type { sandboxContract } from '../../../../shared/contract/sandbox.ts'

export function sandboxOperations(_deps: object): Handlers<typeof sandboxContract> {
  return {}
}
