import type { Database } from 'better-sqlite3'
import { MIB } from '../../../../shared/limits.ts'
import { sqliteCode } from './errors.ts'

/** Rewriting a file of this size takes about a second. */
const QUICKLY_REWRITTEN_BYTES = 256 * MIB

/** Less free space than this is soon used again. */
const WASTED = { share: 0.1, bytes: MIB }

function isWorthRewriting(db: Database): boolean {
  const pragma = (name: string): number => Number(db.pragma(name, { simple: true }))
  const bytes = pragma('page_count') * pragma('page_size')
  const freeBytes = pragma('freelist_count') * pragma('page_size')
  const removed = db
    .prepare<[], { settings: number; payloads: number }>('SELECT * FROM removed')
    .get()
  return (
    removed?.settings === 1 ||
    (removed?.payloads === 1 && bytes <= QUICKLY_REWRITTEN_BYTES) ||
    freeBytes > Math.max(bytes * WASTED.share, WASTED.bytes)
  )
}

export function markErased(db: Database): void {
  db.exec('UPDATE removed SET settings = 0, payloads = 0')
}

/**
 * For when the engine starts and stops. `secure_delete` zeroes a row as it is removed, but the
 * write-ahead log still has the old page, a page can hold a stray copy of a row that was once moved,
 * and the file never shrinks. Rewriting the file and emptying the log ends all three.
 */
export function eraseRemoved(db: Database): void {
  try {
    if (isWorthRewriting(db)) {
      db.exec('VACUUM')
      markErased(db)
    }
    db.pragma('wal_checkpoint(TRUNCATE)')
  } catch (error) {
    // A full disk or a damaged page shows on Status, and the next start tries again.
    if (!sqliteCode(error)) throw error
  }
}
