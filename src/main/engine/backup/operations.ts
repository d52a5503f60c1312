import type { backupContract } from '../../../shared/contract/backup.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import type { Core } from '../core.ts'

export function backupOperations(core: Core): Handlers<typeof backupContract> {
  return {
    'backup.export': async () => (await import('./export.ts')).exportSettings(core),
    'backup.exportTo': async ({ file }) => (await import('./save.ts')).saveExport(core, file),
    'backup.create': async ({ file }) => (await import('./save.ts')).saveBackup(core, file),
    async 'backup.restore'({ file }) {
      const { missingSecrets, replaceStore } = await import('./restore.ts')
      const swapped = await replaceStore(core.home, file, () => core.clock.now(), core.reopen)
      return { ...swapped, missing_secrets: await missingSecrets(core) }
    },
  }
}
