import { randomUUID } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import type { Settings } from '../../../shared/contract/system.ts'
import { type Events, Signal } from './events.ts'
import { durably } from './store/open.ts'

interface SettingsDeps {
  db: Database
  events: Events
}

const DEFAULTS: Settings = {
  port: 7337,
  call_retention_days: 30,
  payload_limit_mib: 1024,
  notifications: true,
  telemetry_url: null,
}

/** The user's settings, and other small values kept per Tenant. */
export class SettingsStore {
  readonly updated = new Signal<Settings>()
  readonly #deps: SettingsDeps
  #current: Settings

  constructor(deps: SettingsDeps) {
    this.#deps = deps
    this.#current = { ...DEFAULTS, ...(this.read('user') as Partial<Settings> | undefined) }
  }

  get(): Settings {
    return this.#current
  }

  update(change: Partial<Settings>): Settings {
    const next = { ...this.#current, ...definedOnly(change) }
    this.write('user', next)
    this.#current = next
    this.updated.emit(next)
    this.#deps.events.changed('settings')
    return next
  }

  tenantId(): string {
    const stored = this.read('tenant_id')
    if (typeof stored === 'string') return stored
    const id = randomUUID()
    this.write('tenant_id', id)
    return id
  }

  read(key: string): unknown {
    const json = this.#deps.db
      .prepare<[string], string>('SELECT json FROM settings WHERE key = ?')
      .pluck()
      .get(key)
    return json === undefined ? undefined : JSON.parse(json)
  }

  write(key: string, value: unknown): void {
    const { db } = this.#deps
    durably(db, () =>
      db.prepare('INSERT OR REPLACE INTO settings VALUES (?, ?)').run(key, JSON.stringify(value)),
    )
  }
}

/** A change that may be spread over the old values: a field left undefined changes nothing. */
export function definedOnly<Change extends object>(change: Change): Change {
  return Object.fromEntries(
    Object.entries(change).filter(([, value]) => value !== undefined),
  ) as Change
}
