import type { analyticsContract } from '../../../shared/contract/analytics.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import type { Core } from '../core.ts'

export function analyticsOperations(_core: Core): Handlers<typeof analyticsContract> {
  return {}
}
