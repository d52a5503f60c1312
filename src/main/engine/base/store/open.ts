import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { MIB } from '../../../../shared/limits.ts'
import { damaged, explainStoreError } from './errors.ts'
import { makeOwnerOnlyFile } from './files.ts'
import { formatOf, migrate, MIGRATIONS } from './migrations.ts'

/** Reading every page of a larger file would delay each start; StoreHealth does it later. */
export const CHECKED_WHOLE_BYTES = 16 * MIB

export function storeFile(home: string): string {
  return join(home, 'toolwatch.db')
}

/** Ends the name of the copy that a restore prepares. */
export const DRAFT_SUFFIX = '.restoring'

/** Exists while the database is known to be damaged, and holds the cause. */
export function damageFile(store: string): string {
  return `${store}.damaged`
}

/** The copy may hold what the migration removes, so it lasts only until that has succeeded. */
function migrateAfterCopy(db: Database.Database, migrations: readonly string[]): void {
  const copyOf = (format: number): string => `${db.name}.format-${format}`
  const from = formatOf(db)
  if (from > 0 && from < migrations.length) {
    rmSync(copyOf(from), { force: true })
    makeOwnerOnlyFile(copyOf(from))
    db.prepare('VACUUM INTO ?').run(copyOf(from))
  }
  migrate(db, migrations)
  // Every earlier one, as a process may have been killed just here.
  for (const format of migrations.keys()) rmSync(copyOf(format), { force: true })
}

/** Refuses a newer, foreign or damaged database, through a connection that cannot change it. */
function inspectStore(file: string, newestFormat: number): void {
  const db = new Database(file, { readonly: true })
  try {
    const format = formatOf(db)
    if (format > newestFormat) {
      throw new ToolwatchError(
        'store_unusable',
        `The database ${file} was written by a newer Toolwatch (format ${format}; this version reads up to ${newestFormat}). It was left as it is. Update Toolwatch.`,
      )
    }
    const tables = db.prepare('SELECT count(*) FROM sqlite_schema').pluck().get()
    if (format === 0 && tables !== 0) throw damaged(file, 'it is not a Toolwatch database')
    if (format === newestFormat && statSync(file).size > CHECKED_WHOLE_BYTES) return
    const problem = String(db.pragma('quick_check(1)', { simple: true }))
    if (problem !== 'ok') throw damaged(file, problem.replaceAll('\n', ' '))
  } catch (error) {
    throw explainStoreError(error, file)
  } finally {
    db.close()
  }
}

export function openStore(
  file: string,
  migrations: readonly string[] = MIGRATIONS,
): Database.Database {
  makeOwnerOnlyFile(file)
  rmSync(file + DRAFT_SUFFIX, { force: true })
  inspectStore(file, migrations.length)
  const db = new Database(file, { timeout: 250 })
  try {
    db.exec(`
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = NORMAL;
      PRAGMA foreign_keys = ON;
      PRAGMA secure_delete = ON;
      PRAGMA cache_size = -8000;
      PRAGMA wal_autocheckpoint = 4000;
      PRAGMA journal_size_limit = ${32 * MIB};
    `)
    migrateAfterCopy(db, migrations)
    return db
  } catch (error) {
    db.close()
    throw explainStoreError(error, file)
  }
}

/** Of the durable transaction that is open: what follows its commit, and what follows its failure. */
const SEQUELS = new WeakMap<Database.Database, Record<'done' | 'undone', (() => void)[]>>()

/**
 * A transaction that also survives a power cut: for settings, never for Calls. Inside another, it
 * is a part of that one.
 */
export function durably<Result>(db: Database.Database, write: () => Result): Result {
  if (db.inTransaction) return write()
  // On macOS a plain fsync leaves the data in the drive's cache.
  db.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON')
  SEQUELS.set(db, { done: [], undone: [] })
  let committed = false
  try {
    const result = db.transaction(write)()
    committed = true
    return result
  } finally {
    const { done = [], undone = [] } = SEQUELS.get(db) ?? {}
    SEQUELS.delete(db)
    db.exec('PRAGMA synchronous = NORMAL; PRAGMA fullfsync = OFF')
    for (const sequel of committed ? done : undone.toReversed()) sequel()
  }
}

/** For telling others of a change: waits for the open durable transaction, if there is one. */
export function onceCommitted(db: Database.Database, tell: () => void): void {
  const sequels = SEQUELS.get(db)
  if (sequels) sequels.done.push(tell)
  else tell()
}

/** For memory that was changed inside a durable transaction. The latest change is undone first. */
export function ifRolledBack(db: Database.Database, undo: () => void): void {
  SEQUELS.get(db)?.undone.push(undo)
}
