// Format 1 kept in the database every value that it did not recognise as a credential, and bound
// no keychain entry to anything. Here its Connections catch up, without waiting for the keychain.
import type { Database } from 'better-sqlite3'
import { liftSecrets } from '../../../../shared/targets/lift.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Secrets } from '../../base/secrets/secrets.ts'
import { durably } from '../../base/store/open.ts'
import { readSources } from './rows.ts'
import { scrubRecords } from './scrub.ts'
import { secretKey, secretKeys, type TargetSecrets } from './target-secrets.ts'

export interface UpgradeDeps {
  db: Database
  masker: Masker
  secrets: Secrets
  targets: TargetSecrets
}

/**
 * For a backup that is being restored. Since it was made, a keychain entry of format 1 may have
 * been entered anew for another server, and nothing shows whether it was.
 */
export function distrustFormat1Secrets(db: Database): void {
  db.exec(`UPDATE secrets_to_do SET step = 'upgrade_restored' WHERE step = 'upgrade'`)
}

/** The values go to the secrets file first, so that a crash at any point loses none. */
export function upgradeSecrets({ db, masker, secrets, targets }: UpgradeDeps): void {
  const steps = new Map(
    db
      .prepare<[], [string, string]>(`SELECT * FROM secrets_to_do WHERE step != 'scrub'`)
      .raw()
      .all(),
  )
  if (steps.size === 0) return
  const upgraded = readSources(db).flatMap(({ id, target }) => {
    if (!target || !steps.has(id)) return []
    const names = secrets.names(id)
    if (steps.get(id) === 'upgrade' && secrets.ledger.names(id).length === 0) {
      for (const key of secretKeys(id, target)) {
        if (names.includes(key.name)) secrets.adoptUnbound(key)
      }
    }
    const lifted = liftSecrets(target, names)
    for (const [name, { value, secrecy }] of lifted.secrets) {
      secrets.keepInFile(secretKey(id, lifted.target, name), value, secrecy)
    }
    targets.follow(id, target, lifted)
    return lifted.secrets.size > 0 ? [{ id, json: JSON.stringify(lifted.target) }] : []
  })
  durably(db, () => {
    const update = db.prepare('UPDATE sources SET target_json = :json WHERE id = :id')
    for (const row of upgraded) update.run(row)
    // All at once, since nothing may read or back up a row before it is masked.
    if (upgraded.length > 0) Array.from(scrubRecords(db, masker))
    db.exec(`UPDATE secrets_to_do SET step = 'scrub'`)
  })
}

/** The Connections whose secrets may stand in rows that were stored before they could be read. */
export function awaitingScrub(db: Database): string[] {
  return db.prepare<[], string>('SELECT source_id FROM secrets_to_do').pluck().all()
}

export function setAwaitingScrub(db: Database, sourceId: string, awaiting: boolean): void {
  const sql = awaiting
    ? `INSERT OR IGNORE INTO secrets_to_do VALUES (?, 'scrub')`
    : 'DELETE FROM secrets_to_do WHERE source_id = ?'
  db.prepare(sql).run(sourceId)
}
