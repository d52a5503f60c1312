import type { appContract } from '../../../../shared/contract/apps.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'

export function appOperations(_deps: object): Partial<Handlers<typeof appContract>> {
  return {}
}
