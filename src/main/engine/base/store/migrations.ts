import type { Database } from 'better-sqlite3'
import { FORMAT_1 } from './formats/1.ts'
import { FORMAT_2 } from './formats/2.ts'
import { FORMAT_3 } from './formats/3.ts'
import { FORMAT_4 } from './formats/4/index.ts'
import { FORMAT_5 } from './formats/5/index.ts'

/** Entry N takes format N to N + 1. A released entry never changes: add another. */
export const MIGRATIONS: readonly string[] = [FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4, FORMAT_5]

export function formatOf(db: Database): number {
  return Number(db.pragma('user_version', { simple: true }))
}

export function migrate(db: Database, migrations: readonly string[]): void {
  const from = formatOf(db)
  for (const [format, sql] of migrations.entries()) {
    if (format < from) continue
    db.transaction(() => {
      db.exec(sql)
      db.pragma(`user_version = ${format + 1}`)
    })()
  }
}
