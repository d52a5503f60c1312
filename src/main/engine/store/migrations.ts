import { rmSync } from 'node:fs'
import type { Database } from 'better-sqlite3'
import { ACCESS_SCHEMA } from '../access/schema.ts'
import { ANALYTICS_SCHEMA } from '../analytics/schema.ts'
import { CLIENTS_SCHEMA } from '../clients/schema.ts'
import { PLAYGROUND_SCHEMA } from '../playground/schema.ts'
import { makeOwnerOnlyFile } from './files.ts'
import { FIRST_SCHEMA } from './schema.ts'

/** Entry N takes format N to N + 1. A released entry never changes: add another. */
export const MIGRATIONS: readonly string[] = [
  [FIRST_SCHEMA, ACCESS_SCHEMA, ANALYTICS_SCHEMA, CLIENTS_SCHEMA, PLAYGROUND_SCHEMA].join('\n'),
]

export function formatOf(db: Database): number {
  return Number(db.pragma('user_version', { simple: true }))
}

export function migrate(db: Database, migrations: readonly string[]): void {
  const from = formatOf(db)
  if (from > 0 && from < migrations.length) {
    const copy = `${db.name}.format-${from}`
    rmSync(copy, { force: true })
    makeOwnerOnlyFile(copy)
    db.prepare('VACUUM INTO ?').run(copy)
  }
  for (const [format, sql] of migrations.entries()) {
    if (format < from) continue
    db.transaction(() => {
      db.exec(sql)
      db.pragma(`user_version = ${format + 1}`)
    })()
  }
}
