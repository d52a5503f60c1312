import type { Restored } from '../../shared/contract/backup.ts'
import { lockFolder } from './base/store/lock.ts'
import { createEngine } from './index.ts'
import { missingSecrets, replaceStore } from './setup/backup/restore.ts'

/** For a folder whose database no engine can open, which is when a backup is needed most. */
export async function restoreUnusable(home: string, file: string): Promise<Restored> {
  const unlock = lockFolder(home)
  const swapped = await replaceStore(home, file, Date.now, (swap) => swap()).finally(unlock)
  const engine = createEngine({ home, scheduled: false })
  try {
    return { ...swapped, missing_secrets: await missingSecrets(engine.services()) }
  } finally {
    await engine.close()
  }
}
