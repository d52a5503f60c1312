import type { Restored } from '../../shared/contract/backup.ts'
import { ToolwatchError } from '../../shared/errors.ts'
import { lockFolder } from './base/store/lock.ts'
import { createEngine } from './index.ts'
import { replaceStore } from './setup/backup/restore.ts'

/** For a folder whose database no engine can open, which is when a backup is needed most. */
export async function restoreUnusable(home: string, file: string): Promise<Restored> {
  const unlock = lockFolder(home)
  const whileClosed = (swap: () => void): void => swap()
  await replaceStore({ home, file, now: Date.now, port: undefined, whileClosed }).finally(unlock)
  const engine = createEngine({ home, scheduled: false })
  const { latest } = await engine.invoke('backup.state', {}).finally(() => engine.close())
  if (latest) return latest
  throw new ToolwatchError('internal', 'The restored database has no record of the restore.')
}
