import type { Database } from 'better-sqlite3'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { LIMITS, MIB } from '../../../../shared/limits.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import { durably } from '../../base/store/open.ts'
import type { ClientSessions } from '../sessions/client-sessions.ts'
import { type Answer, type Asks, Hold, type HoldRequest } from './hold.ts'
import { SessionGrants } from './session-grants.ts'

interface HeldDeps {
  db: Database
  clock: Clock
  events: Events
  masker: Masker
  sessions: ClientSessions
  scheduled: boolean
}

/** What one Agent can have held at once. One Call of any size fits. */
const MOST = { calls: 32, bytes: LIMITS.requestBytes }

const NO_ENGINE =
  'Toolwatch is not running, so nobody could be asked. Open the app, or run `toolwatch serve`.'
const STOPPING = 'Toolwatch was stopping or restarting.'
const FULL = `An Agent can have at most ${MOST.calls} Calls held at once, of ${MOST.bytes / MIB} MiB together.`

const ENDED: Record<Answer, string> = {
  allowed: 'was already allowed',
  allowed_for_session: 'was already allowed',
  declined: 'was already declined',
}

function bytesOf({ argumentsJson, extrasJson = '' }: HoldRequest): number {
  return Buffer.byteLength(argumentsJson) + Buffer.byteLength(extrasJson)
}

/** The Calls that wait for a person's answer. */
export class HeldCalls {
  readonly grants = new SessionGrants()
  readonly #deps: HeldDeps
  /** Oldest first, each with its bytes. */
  readonly #holds = new Map<Hold, number>()
  #stopped = false

  constructor(deps: HeldDeps) {
    this.#deps = deps
    deps.sessions.ended.on((session) => {
      for (const { request } of this.#holds.keys())
        if (request.session === session) request.review()
    })
  }

  /** Oldest first. */
  all(): Hold[] {
    return [...this.#holds.keys()].filter(({ isOpen }) => isOpen)
  }

  /** Gives the Call a place, or the sentence that says why it gets none. `open` it once recorded. */
  add(request: HoldRequest, asks: Asks): Hold | string {
    const { clock, events, scheduled } = this.#deps
    if (!scheduled) return NO_ENGINE
    if (this.#stopped) return STOPPING
    const bytes = bytesOf(request)
    const others = [...this.#holds].filter(([hold]) => hold.request.agent === request.agent)
    const total = others.reduce((sum, [, each]) => sum + each, bytes)
    if (others.length >= MOST.calls || (others.length > 0 && total > MOST.bytes)) return FULL
    const hold: Hold = new Hold(clock, request, asks, () => {
      this.#holds.delete(hold)
      events.changed('held')
    })
    this.#holds.set(hold, bytes)
    return hold
  }

  /** Call this inside a commit, once the Call has its row. It then counts as not sent. */
  write({ request: { id }, asks }: Hold): void {
    const { db } = this.#deps
    const ruleIds = JSON.stringify(asks.ruleIds)
    db.prepare('INSERT INTO holds (call_id, rule_ids_json) VALUES (?, ?)').run(id, ruleIds)
    db.prepare('UPDATE calls SET sent = 0 WHERE id = ?').run(id)
  }

  /** Call this inside the commit of the Call's Outcome. */
  writeEnd({ request, waitedUs }: Hold): void {
    const sql = 'UPDATE holds SET waited_us = ? WHERE call_id = ? AND waited_us IS NULL'
    this.#deps.db.prepare(sql).run(waitedUs, request.id)
  }

  /** Throws, and says why, unless the Call is held. */
  find(id: string): Hold {
    const hold = this.all().find(({ request }) => request.id === Number(id))
    if (hold) return hold
    throw this.#notHeld(id)
  }

  allow(id: string, forSession: boolean): Answer {
    const hold = this.find(id)
    const { session, tool } = hold.request
    const seen = hold.asks.ruleIds
    hold.request.review()
    if (!hold.isOpen) throw this.#notHeld(id)
    const answer = forSession ? 'allowed_for_session' : 'allowed'
    this.#answer(hold, answer)
    if (!forSession) return answer
    this.grants.give(session, tool, seen)
    for (const other of this.all().filter(({ request }) => request.session === session)) {
      other.request.review()
      if (other.isOpen && this.grants.cover(session, other.request.tool, other.asks.ruleIds))
        this.#answer(other, answer)
    }
    return answer
  }

  decline(id: string, note: string): Answer {
    this.#answer(this.find(id), 'declined', this.#deps.masker.mask(note.toWellFormed()) || null)
    return 'declined'
  }

  /** Ends every hold unanswered, and takes no more. */
  stop(): void {
    this.#stopped = true
    for (const hold of this.#holds.keys()) hold.end({ kind: 'not_answered', detail: STOPPING })
  }

  /**
   * In one turn of the event loop, so that a second answer finds the Call no longer held. It is
   * synced first: a record that lost it in a power cut would say that a sent Call never left.
   */
  #answer(hold: Hold, answer: Answer, note: string | null = null): void {
    const { db, events } = this.#deps
    const { id } = hold.request
    const isAllowed = answer !== 'declined'
    durably(db, () => {
      db.prepare(
        'UPDATE holds SET answer = ?, waited_us = ?, note = ?, rule_ids_json = ? WHERE call_id = ?',
      ).run(answer, hold.waitedUs, note, JSON.stringify(hold.asks.ruleIds), id)
      if (isAllowed) db.prepare('UPDATE calls SET sent = 1 WHERE id = ?').run(id)
    })
    events.changed('calls')
    const detail = note === null ? undefined : `The user’s note: ${note}`
    hold.end(isAllowed ? { kind: 'allowed' } : { kind: 'declined', detail })
  }

  #notHeld(id: string): ToolwatchError {
    const answer = this.#deps.db
      .prepare<[number], Answer | null>('SELECT answer FROM holds WHERE call_id = ?')
      .pluck()
      .get(Number(id))
    const message =
      answer === undefined
        ? `No Call with the id ${id} is held.`
        : answer === null
          ? `Call ${id} is no longer held: it ended without an answer, and nothing was sent.`
          : `Call ${id} ${ENDED[answer]}.`
    return new ToolwatchError('not_found', message)
  }
}
