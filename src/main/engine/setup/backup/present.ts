import Database from 'better-sqlite3'
import { readSources } from '../../tenant/sources/rows.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'

/** What the database in use knows better than any backup. */
export interface Present {
  sources: Map<string, SourceRecord>
  /** The hash of each Agent's token that is valid now, by the Agent's id. */
  agentTokens: Map<string, string>
  /** Rows of `client_setups`, which describe this machine's files as they are. */
  setups: unknown[][]
}

/** A database that is missing or damaged knows nothing, and so vouches for no token. */
export function readPresent(file: string): Present {
  let db: Database.Database | undefined
  try {
    db = new Database(file, { fileMustExist: true })
    const tokens = 'SELECT id, token_hash FROM agents WHERE token_hash NOT NULL'
    return {
      sources: new Map(readSources(db).map((source) => [source.id, source])),
      agentTokens: new Map(db.prepare<[], [string, string]>(tokens).raw().all()),
      setups: db.prepare<[], unknown[]>('SELECT client, json FROM client_setups').raw().all(),
    }
  } catch {
    return { sources: new Map(), agentTokens: new Map(), setups: [] }
  } finally {
    db?.close()
  }
}
