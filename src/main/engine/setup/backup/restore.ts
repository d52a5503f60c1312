import { randomUUID } from 'node:crypto'
import { existsSync, renameSync, rmSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import Database from 'better-sqlite3'
import type { Restored } from '../../../../shared/contract/backup.ts'
import type { Invoke } from '../../../../shared/contract/index.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Secrets } from '../../base/secrets/secrets.ts'
import { migrate, MIGRATIONS } from '../../base/store/migrations.ts'
import { storeFile } from '../../base/store/open.ts'
import { secretPlaces } from '../../upstream/targets/secret-places.ts'
import { draftFrom } from './draft.ts'
import { makeSafe } from './make-safe.ts'
import { readPresent } from './present.ts'

export interface RestoreDeps {
  secrets: Secrets
  invoke: Invoke
}

type Swapped = Omit<Restored, 'missing_secrets'>

function swapIn(draft: string, store: string, at: Instant): Omit<Swapped, 'file'> {
  const db = new Database(draft)
  try {
    migrate(db, MIGRATIONS)
    const report = db.transaction(makeSafe)(db, readPresent(store), at)
    db.close()
    const stamp = timestamp(at).replaceAll(/\D/g, '').slice(0, 14)
    const replaced = `${store}.replaced-${stamp}-${randomUUID().slice(0, 4)}`
    for (const side of ['', '-wal', '-shm']) {
      if (existsSync(store + side)) renameSync(store + side, replaced + side)
    }
    renameSync(draft, store)
    return { replaced, ...report }
  } finally {
    db.close()
  }
}

/** `whileClosed` runs its argument while nothing has the folder's database open. */
export async function replaceStore(
  home: string,
  file: string,
  now: () => Instant,
  whileClosed: (swap: () => void) => Promise<void> | void,
): Promise<Swapped> {
  if (!isAbsolute(file)) throw new ToolwatchError('invalid_input', `${file} is not a full path.`)
  const store = storeFile(home)
  const draft = `${store}.restoring-${randomUUID()}`
  try {
    await draftFrom(file, draft)
    let swapped: Swapped | undefined
    await whileClosed(() => {
      swapped = { file, ...swapIn(draft, store, now()) }
    })
    if (swapped) return swapped
    throw new ToolwatchError('unavailable', 'The engine is stopping. Nothing was restored.')
  } finally {
    rmSync(draft, { force: true })
  }
}

export async function missingSecrets(deps: RestoreDeps): Promise<Restored['missing_secrets']> {
  const missing: Restored['missing_secrets'] = []
  const { sources } = await deps.invoke('sources.list', {})
  for (const { source_id: id, source_name: name, target } of sources) {
    const secrets: string[] = []
    for (const [secret, place] of secretPlaces(target)) {
      const value = await deps.secrets.get(id, secret).catch(() => undefined)
      if (value === undefined) secrets.push(place)
    }
    if (secrets.length > 0) missing.push({ id, name, secrets })
  }
  return missing
}
