import type { backupContract, Restored } from '../../../../shared/contract/backup.ts'
import type { Handlers, Invoke } from '../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { StoreHealth } from '../../base/store-health.ts'
import type { Calls } from '../../live/calls/calls.ts'
import type { ExportDeps } from './export.ts'
import type { ToDoDeps } from './to-do.ts'

interface BackupDeps extends ExportDeps, ToDoDeps {
  home: string
  invoke: Invoke
  scheduled: boolean
  clock: Clock
  events: Events
  health: StoreHealth
  calls: Calls
  /** Closes the store and every service, runs `whileClosed`, and opens new ones. */
  reopen: (whileClosed: () => void) => Promise<void>
}

export function backupOperations(deps: BackupDeps): Handlers<typeof backupContract> {
  const { agents, calls, clock, events, health, home, invoke, settings } = deps
  let restoring: AbortController | undefined

  async function restore(file: string, cancelled: AbortSignal): Promise<Restored> {
    const { replaceStore } = await import('./restore.ts')
    const portIsInUse = deps.scheduled || agents.all().length > 0
    await replaceStore({
      home,
      file,
      now: () => clock.now(),
      port: portIsInUse ? settings.get().port : undefined,
      async whileClosed(swap) {
        if (await calls.holdAtLull(cancelled)) return deps.reopen(swap)
        throw new ToolwatchError('unavailable', 'The restore was cancelled. Nothing was changed.')
      },
    })
    // Asked through the dispatcher, which leads to the new services.
    const { latest } = await invoke('backup.state', {})
    if (latest) return latest
    throw new ToolwatchError('unavailable', 'The engine is stopping. Nothing was restored.')
  }

  function setRestoring(next: typeof restoring): void {
    restoring = next
    events.changed('settings')
  }

  return {
    'backup.export': async () => (await import('./export.ts')).exportSettings(deps),
    'backup.exportTo': async (input) => (await import('./save.ts')).saveExport(home, deps, input),
    'backup.create': async (input) => (await import('./save.ts')).saveBackup(home, input),

    async 'backup.restore'({ file }, abandoned) {
      if (restoring) throw new ToolwatchError('unavailable', 'Another restore is under way.')
      const cancel = new AbortController()
      setRestoring(cancel)
      try {
        return await restore(file, AbortSignal.any([cancel.signal, abandoned ?? cancel.signal]))
      } finally {
        setRestoring(undefined)
      }
    },

    'backup.cancelRestore'() {
      restoring?.abort()
      return {}
    },

    'backup.state': async () => ({
      restoring: restoring !== undefined,
      latest: await (await import('./to-do.ts')).latestRestore(deps),
    }),

    async 'backup.dismiss'() {
      ;(await import('./to-do.ts')).keepRestoreRecord(settings, null)
      events.changed('settings')
      return {}
    },

    'store.verify': () => health.verify().then(() => ({})),
  }
}
