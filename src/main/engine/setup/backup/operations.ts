import type { backupContract } from '../../../../shared/contract/backup.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import type { Clock } from '../../base/clock.ts'
import type { ExportDeps } from './export.ts'
import type { RestoreDeps } from './restore.ts'

interface BackupDeps extends ExportDeps {
  home: string
  clock: Clock
  /** Closes the store and every service, runs `whileClosed`, and opens them again. */
  reopen: (whileClosed: () => void | Promise<void>) => Promise<void>
  /** The services that `reopen` has made. */
  restored: () => RestoreDeps
}

export function backupOperations(deps: BackupDeps): Handlers<typeof backupContract> {
  return {
    'backup.export': async () => (await import('./export.ts')).exportSettings(deps),
    'backup.exportTo': async ({ file }) =>
      (await import('./save.ts')).saveExport(deps.home, deps, file),
    'backup.create': async ({ file }) => (await import('./save.ts')).saveBackup(deps.home, file),
    async 'backup.restore'({ file }) {
      const { missingSecrets, replaceStore } = await import('./restore.ts')
      const swapped = await replaceStore(deps.home, file, () => deps.clock.now(), deps.reopen)
      return { ...swapped, missing_secrets: await missingSecrets(deps.restored()) }
    },
  }
}
