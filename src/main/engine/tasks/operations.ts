import type { Handlers } from '../../../shared/contract/index.ts'
import type { tasksContract } from '../../../shared/contract/tasks.ts'
import type { Core } from '../core.ts'

export function tasksOperations(_core: Core): Handlers<typeof tasksContract> {
  return {}
}
