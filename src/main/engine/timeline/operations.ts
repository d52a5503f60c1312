import type { Handlers } from '../../../shared/contract/index.ts'
import type { timelineContract } from '../../../shared/contract/timeline.ts'
import type { Core } from '../core.ts'

export function timelineOperations(_core: Core): Handlers<typeof timelineContract> {
  return {}
}
