import type { Database } from 'better-sqlite3'
import type { JsonObject } from '../../../../mcp/json.ts'
import type { ContractName } from '../../../../shared/domain.ts'
import type { Events } from '../../base/events.ts'
import type { SourceRecord } from '../sources/source.ts'

/** What a server says of itself in its handshake, with credentials masked. */
export interface Surface {
  revision: string
  capabilities: JsonObject
  serverInfo: JsonObject
}

/** A surface, and what it and the Source's catalog were found with. */
export interface SurfaceRecord {
  surface: Surface
  contract: ContractName
  targetHash: string
  serverVersion: string | null
  /** False while only clients' sessions have listed under this contract and target. */
  byOwnCopy: boolean
}

/** The latest surface of each Source. No history of them is kept. */
export class Surfaces {
  readonly #deps: { db: Database; events: Events }
  readonly #records = new Map<SourceRecord, SurfaceRecord | undefined>()

  constructor(deps: { db: Database; events: Events }) {
    this.#deps = deps
  }

  of(source: SourceRecord): SurfaceRecord | undefined {
    if (!this.#records.has(source)) {
      const json = this.#deps.db
        .prepare<[string], string>('SELECT json FROM surfaces WHERE source_id = ?')
        .pluck()
        .get(source.id)
      this.#records.set(source, json ? (JSON.parse(json) as SurfaceRecord) : undefined)
    }
    return this.#records.get(source)
  }

  /** Writes inside the caller's transaction. Call the returned function once that has committed. */
  write(source: SourceRecord, record: SurfaceRecord): () => void {
    const { db, events } = this.#deps
    const before = this.of(source)
    const json = JSON.stringify(record)
    if (json === JSON.stringify(before)) return () => {}
    db.prepare('REPLACE INTO surfaces VALUES (?, ?)').run(source.id, json)
    const isSame = before && JSON.stringify(before.surface) === JSON.stringify(record.surface)
    return () => {
      this.#records.set(source, isSame ? { ...record, surface: before.surface } : record)
      if (!isSame) events.changed('catalog')
    }
  }

  forget(source: SourceRecord): void {
    this.#deps.db.prepare('DELETE FROM surfaces WHERE source_id = ?').run(source.id)
    this.#records.delete(source)
  }
}
