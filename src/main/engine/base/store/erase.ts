// `secure_delete` zeroes a row as it is removed, but the write-ahead log still has the old page, a
// page can hold a stray copy of a row that was once moved, and the file never shrinks. Rewriting
// the file and emptying the log ends all three.
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Database } from 'better-sqlite3'
import { MIB } from '../../../../shared/limits.ts'
import { sqliteCode } from './errors.ts'

/** Less free space than this is soon used again. */
const WASTED = { share: 0.1, bytes: MIB }

const MARK_ERASED = 'UPDATE removed SET settings = 0, payloads = 0'
const EMPTY_LOG = 'PRAGMA wal_checkpoint(TRUNCATE)'
const REWRITE = `VACUUM; ${MARK_ERASED}; ${EMPTY_LOG}`

function needsRewriting(db: Database): boolean {
  const pragma = (name: string): number => Number(db.pragma(name, { simple: true }))
  const bytes = pragma('page_count') * pragma('page_size')
  const freeBytes = pragma('freelist_count') * pragma('page_size')
  const removed = db.prepare('SELECT settings OR payloads FROM removed').pluck().get()
  return removed === 1 || freeBytes > Math.max(bytes * WASTED.share, WASTED.bytes)
}

export function markErased(db: Database): void {
  db.exec(MARK_ERASED)
}

function rewritingFile(home: string): string {
  return join(home, 'engine.rewriting')
}

/** Whether the process that holds the folder is at a rewrite, which takes minutes for a large file. */
export function isBeingRewritten(home: string): boolean {
  return existsSync(rewritingFile(home))
}

function setRewriting(db: Database, rewriting: boolean): void {
  const file = rewritingFile(dirname(db.name))
  try {
    if (rewriting) writeFileSync(file, '', { mode: 0o600 })
    else rmSync(file, { force: true })
  } catch {
    // A disk that refuses this refuses the rewrite too, so nobody has to wait.
  }
}

/** A full disk or a damaged page shows on Status, and the next start tries again. */
function leaveForNextStart(error: unknown): void {
  if (!sqliteCode(error)) throw error
}

/** For a start. There is something to rewrite only after a migration, or a stop that did not get to it. */
export function eraseRemoved(db: Database): void {
  try {
    const rewriting = needsRewriting(db)
    setRewriting(db, rewriting)
    db.exec(rewriting ? REWRITE : EMPTY_LOG)
  } catch (error) {
    leaveForNextStart(error)
  } finally {
    setRewriting(db, false)
  }
}

/** For a stop. The rewrite has its own thread, so that open connections are answered meanwhile. */
export async function closeAndErase(db: Database): Promise<void> {
  try {
    if (needsRewriting(db)) {
      setRewriting(db, true)
      db.close()
      await (await import('./off-thread.ts')).execute(db.name, REWRITE)
    } else db.exec(EMPTY_LOG)
  } catch (error) {
    leaveForNextStart(error)
  } finally {
    db.close()
    setRewriting(db, false)
  }
}
