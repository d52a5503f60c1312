import { dirname } from 'node:path'
import Database from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { History } from '../../base/store/history.ts'
import { readSources } from '../../tenant/sources/rows.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import { adoptSetups } from '../clients/connect/setups.ts'

/** What the database in use knows better than any backup, because it happened outside Toolwatch. */
export interface Present {
  sources: Map<string, SourceRecord>
  /** The hash of each Agent's token that is valid now, by the Agent's id. */
  agentTokens: Map<string, string>
  /** What each name meant when it was last listed to an Agent. */
  offers: ReturnType<History<'offers'>['rows']>
  spentProofs: [hash: string, expiresAt: Instant][]
  /** MCP sessions over HTTP, whose clients do not make their handshake again. */
  httpSessions: object[]
  invites: object[]
}

function readRows(db: Database.Database, table: string, condition = 'true'): object[] {
  // No engine may have opened this database since the table was added.
  if (!db.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(table)) return []
  return db.prepare<[], object>(`SELECT * FROM ${table} WHERE ${condition}`).all()
}

/**
 * A database that is missing or damaged knows nothing, and so vouches for no token. Every client
 * then has to be connected again, and lists the Tools afresh.
 */
export function readPresent(file: string): Present {
  let db: Database.Database | undefined
  try {
    db = new Database(file, { fileMustExist: true })
    // A database of format 1 that no engine can open may still know what an undo needs.
    adoptSetups(dirname(file), db)
    const tokens = 'SELECT id, token_hash FROM agents WHERE token_hash NOT NULL'
    return {
      sources: new Map(readSources(db).map((source) => [source.id, source])),
      agentTokens: new Map(db.prepare<[], [string, string]>(tokens).raw().all()),
      offers: new History(db, 'offers').rows({}),
      spentProofs: db.prepare<[], [string, Instant]>('SELECT * FROM spent_proofs').raw().all(),
      httpSessions: readRows(db, 'client_sessions', `kind = 'http'`),
      invites: readRows(db, 'invites'),
    }
  } catch {
    return {
      sources: new Map(),
      agentTokens: new Map(),
      offers: [],
      spentProofs: [],
      httpSessions: [],
      invites: [],
    }
  } finally {
    db?.close()
  }
}
