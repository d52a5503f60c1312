import type { Database } from 'better-sqlite3'
import { firstIdAt } from '../../live/calls/call-id.ts'
import type { SessionLists } from '../../tenant/catalog/session-lists.ts'
import { horizonOf } from '../tally/call-ranges.ts'
import type { Steps } from './batches.ts'

/** A definition can be 512 KiB. */
const DEFINITIONS_PER_BATCH = 100

/** Removes the definitions that no catalog version, approval, retained Call or session's list uses. */
export function* pruneDefinitions(
  db: Database,
  isStoring: () => boolean,
  lists: Pick<SessionLists, 'definitionIds'>,
): Steps {
  const ids = (sql: string, ...parameters: number[]): number[] =>
    db
      .prepare<number[], number>(sql)
      .pluck()
      .all(...parameters)

  const unused = new Set(ids('SELECT id FROM definitions'))
  function keep(sql: string, ...parameters: number[]): void {
    for (const id of ids(sql, ...parameters)) unused.delete(id)
  }

  let lastVersion = 0
  // Versions that are stored meanwhile are read too: one may bring an old definition back.
  while (unused.size > 0 && !isStoring()) {
    const [version] = ids(
      'SELECT id FROM catalog_versions WHERE id > ? ORDER BY id LIMIT 1',
      lastVersion,
    )
    if (version === undefined) {
      keep('SELECT definition_id FROM approvals')
      // A version in force may have read its prompts since it was looked at.
      keep('SELECT definition_id FROM sources JOIN catalog_items USING (version_id)')
      keep('SELECT definition_id FROM definition_uses')
      keep('SELECT definition_id FROM untallied CROSS JOIN calls ON id = call_id')
      keep('SELECT definition_id FROM calls WHERE id < ?', firstIdAt(horizonOf(db)))
      for (const id of lists.definitionIds()) unused.delete(id)
      const batch = unused.values().take(DEFINITIONS_PER_BATCH).toArray()
      db.prepare('DELETE FROM definitions WHERE id IN (SELECT value FROM json_each(?))').run(
        JSON.stringify(batch),
      )
      for (const id of batch) unused.delete(id)
    } else {
      keep('SELECT definition_id FROM catalog_tools WHERE version_id = ?', version)
      keep('SELECT definition_id FROM catalog_items WHERE version_id = ?', version)
      lastVersion = version
    }
    yield
  }
}
