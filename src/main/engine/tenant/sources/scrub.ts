import type { Database } from 'better-sqlite3'
import type { Masker } from '../../base/secrets/masker.ts'
import { PAYLOAD_FLAGS } from '../../base/store/payload-flags.ts'

interface TextColumn {
  table: string
  column: string
  /** A payload may be cut, and so counts as text. */
  mask: 'mask' | 'maskUnlessDoubtful' | 'maskJson' | 'maskCredentials'
  /** The bit of `payloads.flags` that says that the column was masked. */
  flag?: number
}

/** Everywhere that the words of a server, an Agent or the user are stored. */
const COLUMNS: TextColumn[] = [
  { table: 'checks', column: 'failure_json', mask: 'maskJson' },
  { table: 'checks', column: 'warnings_json', mask: 'maskJson' },
  { table: 'checks', column: 'server_json', mask: 'maskJson' },
  { table: 'definitions', column: 'json', mask: 'maskCredentials' },
  { table: 'definitions', column: 'description', mask: 'mask' },
  { table: 'calls', column: 'error', mask: 'mask' },
  {
    table: 'payloads',
    column: 'arguments',
    mask: 'maskUnlessDoubtful',
    flag: PAYLOAD_FLAGS.argumentsMasked,
  },
  {
    table: 'payloads',
    column: 'result',
    mask: 'maskUnlessDoubtful',
    flag: PAYLOAD_FLAGS.resultMasked,
  },
  { table: 'unknown_calls', column: 'note', mask: 'mask' },
  { table: 'saved_examples', column: 'arguments', mask: 'maskCredentials' },
]

const BATCH_ROWS = 64

/** Keeps what the store derives from a payload true, now that it has shrunk by `bytes`. */
function notePayloadMasked(db: Database, id: bigint, flag: number, bytes: number): void {
  db.prepare('UPDATE payloads SET flags = flags | ? WHERE call_id = ?').run(flag, id)
  db.prepare(
    `UPDATE retention SET payload_bytes = payload_bytes - ?
     WHERE NOT EXISTS (SELECT 1 FROM untallied WHERE call_id = ?)`,
  ).run(bytes, id)
}

/** Masks the secrets that are known now in rows that were stored earlier. Yields after each batch. */
export function* scrubRecords(db: Database, masker: Masker): Generator<void> {
  const dropFilter = db.prepare('DELETE FROM search_segments WHERE from_call <= ? AND to_call > ?')
  for (const { table, column, mask, flag } of COLUMNS) {
    const select = db
      .prepare<[bigint], [bigint, string]>(
        `SELECT rowid, CAST(${column} AS TEXT) FROM ${table}
         WHERE rowid > ? AND ${column} NOT NULL ORDER BY rowid LIMIT ${BATCH_ROWS}`,
      )
      .raw()
      .safeIntegers()
    const update = db.prepare(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`)
    const rewrite = db.transaction((id: bigint, text: string, masked: string) => {
      update.run(masked, id)
      if (flag) notePayloadMasked(db, id, flag, Buffer.byteLength(text) - Buffer.byteLength(masked))
      // A search filter holds hashes of the old text. Indexing makes it anew.
      if (table === 'calls' || table === 'payloads') dropFilter.run(id, id)
      // Has the file rewritten, so that the old text leaves it too.
      db.exec('UPDATE removed SET settings = 1')
    })
    let last = -1n
    for (let rows = select.all(last); rows.length > 0; rows = select.all(last)) {
      for (const [id, text] of rows) {
        const masked = masker[mask](text)
        if (masked !== text) rewrite(id, text, masked)
        last = id
      }
      yield
    }
  }
}
