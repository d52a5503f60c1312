import { statSync } from 'node:fs'
import Database from 'better-sqlite3'
import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'
import { markErased } from '../../base/store/erase.ts'
import { formatOf, migrate, MIGRATIONS } from '../../base/store/migrations.ts'
import { snapshot } from '../../base/store/off-thread.ts'
import { reading } from '../text-files.ts'

function schemaOf(db: Database.Database): string[] {
  return db.prepare<[], string>('SELECT sql FROM sqlite_schema WHERE sql NOT NULL').pluck().all()
}

function hasOurSchema(db: Database.Database): boolean {
  const fresh = new Database(':memory:')
  migrate(fresh, MIGRATIONS.slice(0, formatOf(db)))
  const expected = new Set(schemaOf(fresh))
  fresh.close()
  const found = new Set(schemaOf(db))
  const foreignCode = [...found.difference(expected)].some((sql) =>
    /^CREATE (TRIGGER|VIEW)/.test(sql),
  )
  return expected.size > 0 && expected.isSubsetOf(found) && !foreignCode
}

export function isBackup(file: string): boolean {
  let db: Database.Database | undefined
  try {
    db = new Database(file, { readonly: true, fileMustExist: true })
    return hasOurSchema(db)
  } catch {
    return false
  } finally {
    db?.close()
  }
}

function bringUpToDate(draft: string): void {
  const db = new Database(draft)
  try {
    if (formatOf(db) > MIGRATIONS.length) throw new Error('a newer Toolwatch wrote it')
    if (!hasOurSchema(db)) throw new Error('it is not a Toolwatch database')
    db.pragma('secure_delete = ON')
    migrate(db, MIGRATIONS)
    markErased(db)
  } finally {
    db.close()
  }
}

/** Copies a backup to `draft` in the newest format, and refuses one that is damaged, foreign or newer. */
export async function draftFrom(file: string, draft: string): Promise<void> {
  const stats = reading(file, () => statSync(file))
  try {
    if (!stats.isFile()) throw new Error('it is not a file')
    await snapshot(file, draft, { check: true })
    bringUpToDate(draft)
  } catch (error) {
    const cause = messageOf(error)
    const message = `${file} cannot be restored: ${cause}. Nothing was changed.`
    throw new ToolwatchError('invalid_input', message, { cause: error })
  }
}
