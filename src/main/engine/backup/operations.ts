import type { backupContract } from '../../../shared/contract/backup.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import type { Core } from '../core.ts'

export function backupOperations(_core: Core): Handlers<typeof backupContract> {
  return {}
}
