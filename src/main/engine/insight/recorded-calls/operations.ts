import type { Handlers } from '../../../../shared/contract/index.ts'
import { callQueryOperations } from '../call-queries/operations.ts'
import { taskOperations } from '../tasks/list-tasks.ts'
import { unknownQueueOperations } from '../unknown-queue/queue.ts'

export function recordedCallOperations(
  deps: Parameters<typeof unknownQueueOperations>[0],
): Partial<Handlers> {
  return { ...callQueryOperations(deps), ...taskOperations(deps), ...unknownQueueOperations(deps) }
}
