import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'

/** There is one object per Agent for the engine's life, so it can be compared and used as a key. */
export interface AgentRecord {
  readonly id: string
  name: string
  /** Null for the Playground, and once removed. */
  tokenHash: string | null
  client: string | null
  searchMode: boolean
  readonly createdAt: Instant
  lastSeenAt: Instant | null
  removedAt: Instant | null
  sourceIds: ReadonlySet<string>
  /** Native names, by Source id. */
  switchedOff: ReadonlyMap<string, ReadonlySet<string>>
}

export function blankAgent(
  { id, name }: { id: string; name: string },
  createdAt: Instant,
): AgentRecord {
  return {
    id,
    name,
    tokenHash: null,
    client: null,
    searchMode: false,
    createdAt,
    lastSeenAt: null,
    removedAt: null,
    sourceIds: new Set(),
    switchedOff: new Map(),
  }
}

type Row = Omit<AgentRecord, 'searchMode' | 'sourceIds' | 'switchedOff'> & { searchMode: number }

export function readAgents(db: Database): AgentRecord[] {
  return db
    .prepare<[], Row>(
      `SELECT id, name, token_hash AS tokenHash, client, search_mode AS searchMode,
         created_at AS createdAt, last_seen_at AS lastSeenAt, removed_at AS removedAt
       FROM agents ORDER BY rowid`,
    )
    .all()
    .map((row) =>
      Object.assign(blankAgent(row, row.createdAt), row, { searchMode: row.searchMode === 1 }),
    )
}

export function writeAgent(db: Database, agent: AgentRecord): void {
  db.prepare(
    `INSERT INTO agents
     VALUES (@id, @name, @tokenHash, @client, @searchMode, @createdAt, @lastSeenAt, @removedAt)
     ON CONFLICT DO UPDATE SET name = @name, token_hash = @tokenHash, client = @client,
       search_mode = @searchMode, last_seen_at = @lastSeenAt, removed_at = @removedAt`,
  ).run({ ...agent, searchMode: Number(agent.searchMode) })
}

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
