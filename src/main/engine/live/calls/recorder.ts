import type { Database, Statement } from 'better-sqlite3'
import type { Outcome, Reason } from '../../../../shared/domain.ts'
import { REASON } from '../../../../shared/explanations.ts'
import type { RetainedPayload } from './payloads.ts'

/** Bits of `payloads.flags`. */
export const PAYLOAD_FLAGS = {
  argumentsMasked: 1,
  argumentsCut: 2,
  resultMasked: 4,
  resultCut: 8,
} as const

const REMEMBERED_SUBJECTS = 50_000

export type Subject = [agentId: string, sourceId: string, nativeName: string, modelName: string]

export interface OpenRow {
  id: number
  subjectId: number
  taskId: string
  definitionId: number | null
  arguments: RetainedPayload | undefined
}

export interface ClosingRow {
  id: number
  outcome: Outcome
  reason: Reason | null
  sent: boolean
  durationUs: number
  error: string | null
  result: RetainedPayload | undefined
}

function flagsOf(payload: RetainedPayload, masked: number, cut: number): number {
  return (payload.masked ? masked : 0) | (payload.cut ? cut : 0)
}

/** The SQL of a Call's two commits. */
export class Recorder {
  readonly #subjects = new Map<string, number>()
  readonly #sql: Record<'subject' | 'open' | 'enlist' | 'arguments' | 'close' | 'result', Statement>

  constructor(db: Database) {
    this.#sql = {
      subject: db
        .prepare(
          `INSERT INTO call_subjects VALUES (NULL, ?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET agent_id = agent_id RETURNING id`,
        )
        .pluck(),
      open: db.prepare(
        'INSERT INTO calls (id, subject_id, task_id, definition_id, sent) VALUES (?, ?, ?, ?, 1)',
      ),
      enlist: db.prepare('INSERT INTO untallied VALUES (?)'),
      arguments: db.prepare('INSERT INTO payloads VALUES (?, ?, CAST(? AS TEXT), NULL)'),
      close: db.prepare(
        'UPDATE calls SET outcome = ?, reason = ?, sent = ?, duration_us = ?, error = ? WHERE id = ?',
      ),
      result: db.prepare(
        'UPDATE payloads SET flags = flags | ?, result = CAST(? AS TEXT) WHERE call_id = ?',
      ),
    }
    const { meaning } = REASON.interrupted
    db.prepare(
      `UPDATE calls SET outcome = 'outcome_unknown', reason = 'interrupted', error = ?
       WHERE id IN (SELECT call_id FROM untallied) AND outcome IS NULL`,
    ).run(meaning)
  }

  /** Committed on its own, so that a batch that rolls back leaves no remembered id dangling. */
  subjectId(subject: Subject): number {
    const key = subject.join('\0')
    let id = this.#subjects.get(key)
    if (id === undefined) {
      id = Number(this.#sql.subject.all(...subject)[0])
      if (this.#subjects.size >= REMEMBERED_SUBJECTS) this.#subjects.clear()
      this.#subjects.set(key, id)
    }
    return id
  }

  /** From here on the Call counts as possibly sent. */
  open({ id, subjectId, taskId, definitionId, arguments: payload }: OpenRow): void {
    this.#sql.open.run(id, subjectId, taskId, definitionId)
    this.#sql.enlist.run(id)
    if (!payload) return
    const flags = flagsOf(payload, PAYLOAD_FLAGS.argumentsMasked, PAYLOAD_FLAGS.argumentsCut)
    this.#sql.arguments.run(id, flags, payload.text)
  }

  close({ id, outcome, reason, sent, durationUs, error, result }: ClosingRow): void {
    this.#sql.close.run(outcome, reason, Number(sent), durationUs, error, id)
    if (!result) return
    this.#sql.result.run(
      flagsOf(result, PAYLOAD_FLAGS.resultMasked, PAYLOAD_FLAGS.resultCut),
      result.text,
      id,
    )
  }
}
