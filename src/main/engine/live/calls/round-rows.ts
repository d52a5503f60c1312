import type { Database, Statement } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { flagsOf, type RetainedPayload } from './payloads.ts'

export interface QuestionRow {
  callId: number
  method: string
  askedAt: Instant
  question: RetainedPayload | undefined
}

export interface AnswerRow {
  roundId: number
  waitedUs: number
  answered: boolean
  answer: RetainedPayload | undefined
}

/** The SQL of a Call's rounds. A Call that has its Outcome never changes, so it takes no more. */
export class RoundRows {
  readonly #sql: Record<'count' | 'keptBytes' | 'ask' | 'answer', Statement>

  constructor(db: Database) {
    this.#sql = {
      count: db
        .prepare(
          `UPDATE calls SET round_count = coalesce(round_count, 0) + 1
           WHERE id = ? AND outcome IS NULL RETURNING round_count`,
        )
        .pluck(),
      keptBytes: db
        .prepare(
          `SELECT (SELECT total(octet_length(question)) + total(octet_length(answer))
                   FROM rounds WHERE rounds.call_id = payloads.call_id)
           FROM payloads WHERE call_id = ?`,
        )
        .pluck(),
      ask: db.prepare(
        `INSERT INTO rounds (call_id, number, method, asked_at, flags, question)
         VALUES (?, ?, ?, ?, ?, CAST(? AS TEXT))`,
      ),
      answer: db.prepare(
        `UPDATE rounds SET waited_us = ?, answered = ?, flags = flags | iif(question IS NULL, 0, ?),
           answer = iif(question IS NULL, NULL, CAST(? AS TEXT))
         WHERE id = ? AND waited_us IS NULL
           AND EXISTS (SELECT 1 FROM calls WHERE calls.id = call_id AND outcome IS NULL)`,
      ),
    }
  }

  /** Gives the round's id, or undefined if the Call is not running. */
  ask({ callId, method, askedAt, question }: QuestionRow): number | undefined {
    const [number] = this.#sql.count.all(callId)
    if (typeof number !== 'number') return undefined
    const kept = this.#hasRoom(callId, number) ? question : undefined
    const flags = kept ? flagsOf(kept, 'arguments') : 0
    const row = [callId, number, method, askedAt, flags, kept?.text ?? null]
    return Number(this.#sql.ask.run(...row).lastInsertRowid)
  }

  /** An answer is kept only beside its question. */
  answer({ roundId, waitedUs, answered, answer }: AnswerRow): void {
    const flags = answer ? flagsOf(answer, 'result') : 0
    this.#sql.answer.run(waitedUs, Number(answered), flags, answer?.text ?? null, roundId)
  }

  /** A server may ask without end, which must not push every other Call's payloads out. */
  #hasRoom(callId: number, number: number): boolean {
    if (number > LIMITS.retainedRounds) return false
    const bytes = this.#sql.keptBytes.get(callId)
    return typeof bytes === 'number' && bytes < LIMITS.retainedRoundsBytes
  }
}
