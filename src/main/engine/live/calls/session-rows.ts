import { hash } from 'node:crypto'
import type { Database, Statement } from 'better-sqlite3'
import type { ClientProfile } from '../../../../mcp/capabilities.ts'
import { KIB, LIMITS } from '../../../../shared/limits.ts'
import type { Clock } from '../../base/clock.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { ClientSession } from '../sessions/client-sessions.ts'
import { shortMasked } from './payloads.ts'

const FOLDER_CHARACTERS = 1024
const PROFILE_CHARACTERS = 64 * KIB

/** A key is the client's text, of any length. */
export function keyHashOf(key: string): string {
  return hash('sha256', key, 'base64url').slice(0, 22)
}

/** A doubtful value alone masks nothing here: it may be a revision, or the name of a capability. */
function maskedProfile(json: string, masker: Masker): string {
  return masker.maskUnlessDoubtful(json) === json ? json : masker.maskJson(json)
}

interface StoredSession {
  id: number
  profile: ClientProfile
}

/** A session of the kind `agent` brings a new profile with each request, mostly an equal one. */
function isStoredAs({ kind, profile }: ClientSession, stored: ClientProfile): boolean {
  if (profile === stored) return true
  const { info } = profile
  return (
    kind !== 'http' && info?.name === stored.info?.name && info?.version === stored.info?.version
  )
}

/** The table `client_sessions`: whose Calls these were, and what an HTTP client said of itself. */
export class SessionRows {
  readonly #deps: { clock: Clock; masker: Masker }
  readonly #stored = new WeakMap<ClientSession, StoredSession>()
  readonly #sql: Record<'update' | 'insert' | 'seen', Statement>
  readonly #newest: Statement<[string, string], { id: number; profile_json: string | null }>

  constructor(deps: { db: Database; clock: Clock; masker: Masker }) {
    const { db } = deps
    this.#deps = deps
    this.#sql = {
      update: db
        .prepare(
          `UPDATE client_sessions SET seen_at = @now, profile_json = @profile
           WHERE agent_id = @agent AND key_hash = @key AND kind = @kind
             AND client_name IS @name AND client_version IS @version AND folder IS @folder
           RETURNING id`,
        )
        .pluck(),
      insert: db
        .prepare(
          `INSERT INTO client_sessions
             (agent_id, key_hash, kind, seen_at, client_name, client_version, folder, profile_json)
           VALUES (@agent, @key, @kind, @now, @name, @version, @folder, @profile) RETURNING id`,
        )
        .pluck(),
      seen: db.prepare('UPDATE client_sessions SET seen_at = ? WHERE id = ?'),
    }
    this.#newest = db.prepare(
      `SELECT id, profile_json FROM client_sessions WHERE agent_id = ? AND key_hash = ?
       ORDER BY seen_at DESC, id DESC LIMIT 1`,
    )
  }

  /** Commits on its own, so that a batch that rolls back leaves no remembered id dangling. */
  idOf(session: ClientSession): number {
    const stored = this.#stored.get(session)
    if (stored && isStoredAs(session, stored.profile)) return stored.id
    const id = this.#store(session)
    this.#stored.set(session, { id, profile: session.profile })
    return id
  }

  /** Keeps retention from removing the row of a session that is in use. */
  noteSeen(session: ClientSession): void {
    const isNeeded = session.kind === 'http' || this.#stored.has(session)
    if (isNeeded) this.#sql.seen.run(this.#deps.clock.now(), this.idOf(session))
  }

  profileOf(agentId: string, key: string): ClientProfile | undefined {
    const json = this.#newest.get(agentId, keyHashOf(key))?.profile_json
    return json ? JSON.parse(json) : undefined
  }

  #store({ agent, key, kind, profile, launch }: ClientSession): number {
    const { clock, masker } = this.#deps
    const short = (text: string | undefined, length: number): string | null =>
      text ? shortMasked(text, length, masker) : null
    const json = JSON.stringify(profile)
    const row = {
      agent: agent.id,
      key: keyHashOf(key),
      kind,
      now: clock.now(),
      name: short(profile.info?.name, LIMITS.nameCharacters),
      version: short(profile.info?.version, LIMITS.nameCharacters),
      folder: short(launch?.folder, FOLDER_CHARACTERS),
      profile: json.length > PROFILE_CHARACTERS ? null : maskedProfile(json, masker),
    }
    return Number(this.#sql.update.all(row)[0] ?? this.#sql.insert.all(row)[0])
  }
}
