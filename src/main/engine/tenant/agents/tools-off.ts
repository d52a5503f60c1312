import type { Database } from 'better-sqlite3'

/** The Tools that start switched off for an Agent that is given this Source. */
export function toolsOffAtImport(db: Database, sourceId: string): string[] {
  return db
    .prepare<[string], string>('SELECT native_name FROM imported_tools_off WHERE source_id = ?')
    .pluck()
    .all(sourceId)
}

export function keepToolsOff(db: Database, sourceId: string, nativeNames: string[]): void {
  const insert = db.prepare('INSERT OR IGNORE INTO imported_tools_off VALUES (?, ?)')
  for (const name of nativeNames) insert.run(sourceId, name)
}
