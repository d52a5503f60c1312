import type { Database } from 'better-sqlite3'
import { durably } from '../store/open.ts'
import type { Keychain } from './keychain.ts'

interface SecretsDeps {
  db: Database
  keychain: Keychain
  tenantId: string
}

/**
 * Named values in the keychain, per owner (usually a Source's id). SQLite lists the names, so the
 * keychain is touched only by those who have secrets.
 */
export class Secrets {
  readonly #deps: SecretsDeps

  constructor(deps: SecretsDeps) {
    this.#deps = deps
  }

  names(owner: string): string[] {
    return this.#deps.db
      .prepare<[string], string>('SELECT name FROM secret_names WHERE owner = ?')
      .pluck()
      .all(owner)
  }

  async get(owner: string, name: string): Promise<string | undefined> {
    if (!this.names(owner).includes(name)) return undefined
    return this.#deps.keychain.get(this.#account(owner, name))
  }

  /** Tell the Masker too, when the value is or holds a credential. */
  async set(owner: string, name: string, value: string): Promise<void> {
    const { db, keychain } = this.#deps
    await keychain.set(this.#account(owner, name), value)
    durably(db, () =>
      db.prepare('INSERT OR IGNORE INTO secret_names VALUES (?, ?)').run(owner, name),
    )
  }

  async delete(owner: string, names: readonly string[] = this.names(owner)): Promise<void> {
    const { db, keychain } = this.#deps
    for (const name of names) {
      await keychain.delete(this.#account(owner, name))
      db.prepare('DELETE FROM secret_names WHERE owner = ? AND name = ?').run(owner, name)
    }
  }

  #account(owner: string, name: string): string {
    return `${this.#deps.tenantId}/${owner}/${name}`
  }
}
