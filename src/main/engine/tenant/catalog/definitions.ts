import { hash } from 'node:crypto'
import type { Database, Statement } from 'better-sqlite3'
import { nestsDeeperThan, parseExact, canonicalJson } from '../../../../mcp/json.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { storedBytes } from './history-size.ts'

/** The same for definitions that differ only in the order of their keys, which some servers shuffle. */
export function definitionHash(json: string): string {
  const sortable = !nestsDeeperThan(json, LIMITS.messageLevels)
  return hash('sha256', sortable ? canonicalJson(parseExact(json)) : json, 'base64url')
}

export interface Storable {
  json: string
  description?: string | undefined
}

/** Each definition ever seen, stored once. */
export class Definitions {
  readonly #byHash: Statement<[string], number>
  readonly #insert: Statement<[string, string | null, string]>
  readonly #read: Record<'hash' | 'description' | 'json', Statement<[number], string | null>>

  constructor(db: Database) {
    const column = (name: string): Statement<[number], string | null> =>
      db.prepare<[number], string | null>(`SELECT ${name} FROM definitions WHERE id = ?`).pluck()
    this.#byHash = db.prepare<[string], number>('SELECT id FROM definitions WHERE hash = ?').pluck()
    this.#insert = db.prepare('INSERT INTO definitions (hash, description, json) VALUES (?, ?, ?)')
    this.#read = { hash: column('hash'), description: column('description'), json: column('json') }
  }

  /** Gives the definition's id, and how many bytes it added to the store: none if it was known. */
  store({ json, description }: Storable, digest: string): { id: number; addedBytes: number } {
    const known = this.#byHash.get(digest)
    if (known !== undefined) return { id: known, addedBytes: 0 }
    return {
      id: Number(this.#insert.run(digest, description ?? null, json).lastInsertRowid),
      addedBytes: storedBytes('definition', Buffer.byteLength(json + (description ?? ''))),
    }
  }

  json(id: number): string {
    return this.#read.json.get(id) ?? '{}'
  }

  hash(id: number): string {
    return this.#read.hash.get(id) ?? ''
  }

  description(id: number): string | undefined {
    return this.#read.description.get(id) ?? undefined
  }
}
