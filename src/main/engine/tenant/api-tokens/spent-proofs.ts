import { hash } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import type { Clock } from '../../base/clock.ts'

/** Notes a proof as used until `expiresAt`. False if it has been used before. */
export type SpendProof = (id: string, expiresAt: Instant) => boolean

export function proofSpender(db: Database, clock: Clock): SpendProof {
  const forget = db.prepare<[Instant]>('DELETE FROM spent_proofs WHERE expires_at < ?')
  const insert = db.prepare<[string, Instant]>('INSERT OR IGNORE INTO spent_proofs VALUES (?, ?)')
  return db.transaction((id: string, expiresAt: Instant) => {
    forget.run(clock.now())
    return insert.run(hash('sha256', id, 'base64url'), Math.ceil(expiresAt)).changes === 1
  })
}
