import type { Database } from 'better-sqlite3'
import type { TrafficMessage } from '../../../../shared/contract/traffic.ts'
import { MASK } from '../../../../shared/payload.ts'
import { timestamp } from '../../../../shared/time.ts'
import { TRAFFIC_LIMITS } from '../../../../shared/traffic.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import { TRAFFIC_TEXTS } from '../../tenant/sources/scrub.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Found } from './found.ts'

type Converted = Record<'id' | 'at' | 'handshake' | 'cut', number> &
  Record<'request_headers' | 'response_headers', string | null> & { call_id: number | null }

type Row = Omit<TrafficMessage, keyof Converted | 'source_name'> & Converted
type StoredRow = Row & { kept_for: number | null; stored_bytes: number }

export const WITHOUT_TEXTS = {
  request_headers: null,
  response_headers: null,
  text: null,
  reply: null,
  cut: false,
} as const

/** For a message from before its Connection was edited or deleted. OAuth's steps are left out. */
export function withoutSettings(message: TrafficMessage): TrafficMessage[] {
  if (message.kind === 'oauth') return []
  return [{ ...message, http_url: message.http_url && MASK, request_headers: null }]
}

function rowOf({ source_name: _, ...message }: TrafficMessage): Row {
  const { request_headers, response_headers } = message
  return {
    ...message,
    id: Number(message.id),
    at: Date.parse(message.at),
    call_id: message.call_id === null ? null : Number(message.call_id),
    handshake: Number(message.handshake),
    cut: Number(message.cut),
    request_headers: request_headers && JSON.stringify(request_headers),
    response_headers: response_headers && JSON.stringify(response_headers),
  }
}

/** A secret may have become known since the row was stored. */
function maskedAgain(row: Row, masker: Masker): Row {
  const masked = { ...row }
  for (const column of TRAFFIC_TEXTS) masked[column] &&= masker.mask(masked[column])
  masked.request_headers &&= masker.maskJson(masked.request_headers)
  masked.response_headers &&= masker.maskJson(masked.response_headers)
  return masked
}

function foundOf(
  { kept_for: _, stored_bytes: __, ...row }: StoredRow,
  source: SourceRecord,
  masker: Masker,
): Found {
  const { id, at, kind } = row
  const state = row.state === 'waiting' ? 'unanswered' : row.state
  const handshake = row.handshake === 1
  return {
    id,
    at,
    kind,
    state,
    handshake,
    sessionId: row.session_id,
    callId: row.call_id ?? undefined,
    changed: id,
    mayHold: (word) => Object.values(row).some((value) => word.test(String(value))),
    shown(characters) {
      const { request_headers, response_headers, ...masked } = maskedAgain(
        characters === 0 ? { ...row, text: null, reply: null } : row,
        masker,
      )
      return {
        ...masked,
        id: String(id),
        at: timestamp(at),
        source_name: source.name,
        call_id: row.call_id === null ? null : String(row.call_id),
        state,
        handshake,
        cut: row.cut === 1,
        request_headers: JSON.parse(request_headers ?? 'null'),
        response_headers: JSON.parse(response_headers ?? 'null'),
        ...(characters === 0 && WITHOUT_TEXTS),
      }
    },
  }
}

const TRIM_HANDSHAKES = `DELETE FROM traffic WHERE source_id = @source AND kept_for IS NULL
  AND session_id NOT IN (
    SELECT session_id FROM traffic WHERE source_id = @source AND handshake
    GROUP BY session_id ORDER BY max(id) DESC LIMIT ${TRAFFIC_LIMITS.keptHandshakes})`

/** What was kept longest ago goes first, and the latest handshakes last of all. */
const TRIM_TO_BOUND = `DELETE FROM traffic WHERE id IN (
  SELECT id FROM (
    SELECT id, count(*) OVER newer AS messages, sum(stored_bytes) OVER newer AS bytes
    FROM traffic WHERE source_id = @source
    WINDOW newer AS (ORDER BY kept_for DESC NULLS FIRST, id DESC))
  WHERE messages > ${TRAFFIC_LIMITS.keptPerSource} OR bytes > ${TRAFFIC_LIMITS.keptBytesPerSource})`

/** The table `traffic`. It is written seldom, so no statement is prepared ahead. */
export class KeptRows {
  readonly #db: Database
  readonly #masker: Masker

  constructor(db: Database, masker: Masker) {
    this.#masker = masker
    this.#db = db
  }

  highestId(): number {
    return this.#db.prepare<[], number | null>('SELECT max(id) FROM traffic').pluck().get() ?? 0
  }

  /** Oldest first. */
  of(source: SourceRecord, from = 0, to = Number.MAX_SAFE_INTEGER): Found[] {
    return this.#db
      .prepare<[string, number, number], StoredRow>(
        'SELECT * FROM traffic WHERE source_id = ? AND id BETWEEN ? AND ? ORDER BY id',
      )
      .all(source.id, from, to)
      .map((row) => foundOf(row, source, this.#masker))
  }

  /** Call it inside a transaction. With no `callId`, the messages are handshakes. */
  write(source: SourceRecord, messages: readonly TrafficMessage[], callId?: number): void {
    const rows = messages.map(rowOf)
    if (!rows[0]) return
    const columns = Object.keys(rows[0])
    const insert = this.#db.prepare(
      `INSERT OR REPLACE INTO traffic (${columns.join()}, stored_bytes, kept_for)
       VALUES (${columns.map((column) => `@${column}`).join()}, @stored_bytes,
         coalesce(@kept_for, (SELECT kept_for FROM traffic WHERE id = @id)))`,
    )
    for (const row of rows) {
      const stored_bytes = Buffer.byteLength(Object.values(row).join(''))
      insert.run({ ...row, stored_bytes, kept_for: callId ?? null })
    }
    for (const sql of [TRIM_HANDSHAKES, TRIM_TO_BOUND])
      this.#db.prepare(sql).run({ source: source.id })
  }

  /** Does to the stored messages what `withoutSettings` does to one. */
  eraseSettings(source: SourceRecord): void {
    this.#db.prepare("DELETE FROM traffic WHERE source_id = ? AND kind = 'oauth'").run(source.id)
    this.#db
      .prepare(
        'UPDATE traffic SET http_url = ?, request_headers = NULL WHERE source_id = ? AND http_url NOT NULL',
      )
      .run(MASK, source.id)
  }

  forget(source: SourceRecord): void {
    const { changes } = this.#db.prepare('DELETE FROM traffic WHERE source_id = ?').run(source.id)
    // Has the file rewritten, which a handshake that merely makes room does not.
    if (changes > 0) this.#db.exec('UPDATE removed SET payloads = 1')
  }
}
