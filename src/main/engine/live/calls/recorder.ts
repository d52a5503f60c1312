import type { Database, Statement } from 'better-sqlite3'
import { LRUCache } from 'lru-cache'
import type { ReadKind } from '../../../../shared/call-kinds.ts'
import type { Outcome, Reason } from '../../../../shared/domain.ts'
import { REASON } from '../../../../shared/explanations.ts'
import { flagsOf, type RetainedPayload } from './payloads.ts'
import { KEEP_FINGERPRINTS_SQL } from './repeats.ts'

const REMEMBERED_SUBJECTS = 50_000

export type Subject = [agentId: string, sourceId: string, nativeName: string, modelName: string]

/** A function is called inside the Call's commit. */
type SubjectId = number | (() => number)

/** Takes a `Subject`, and adds it if it is new. */
export const SUBJECT_ID_SQL = `INSERT INTO call_subjects VALUES (NULL, ?, ?, ?, ?)
  ON CONFLICT DO UPDATE SET agent_id = agent_id RETURNING id`

export interface OpenRow {
  id: number
  subjectId: SubjectId
  taskId: string
  sessionId: number | undefined
  definitionId: number | null
  /** Absent for a Tool Call. A read's subject has no names. */
  read?: { kind: ReadKind; name: string }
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

/** Gives an Outcome to each Call that a killed engine left without one. */
function endLeftOpen(db: Database): void {
  const open = 'calls.id IN (SELECT call_id FROM untallied) AND outcome IS NULL'
  // Only a held Call that nobody has allowed is open and not sent.
  db.prepare(
    `UPDATE calls SET outcome = 'blocked', reason = 'not_answered', error = ?
     WHERE ${open} AND NOT sent`,
  ).run('Toolwatch stopped while the Call was held.')
  db.prepare(`${KEEP_FINGERPRINTS_SQL} WHERE ${open} AND read_kind IS NULL`).run(null)
  db.prepare(
    `UPDATE calls SET outcome = 'outcome_unknown', reason = 'interrupted',
       error = iif(read_kind IS NULL, ?, NULL)
     WHERE ${open}`,
  ).run(REASON.interrupted.meaning)
}

/** The SQL of a Call's two commits. */
export class Recorder {
  readonly #subjects = new LRUCache<string, number>({
    maxSize: REMEMBERED_SUBJECTS,
    sizeCalculation: () => 1,
  })
  /** Calls often repeat their Tool, and comparing is cheaper than making a key. */
  #last: { subject: Subject; id: number } | undefined
  readonly #sql: Record<
    'subject' | 'open' | 'read' | 'enlist' | 'arguments' | 'close' | 'result',
    Statement
  >

  constructor(db: Database) {
    this.#sql = {
      subject: db.prepare(SUBJECT_ID_SQL).pluck(),
      open: db.prepare(
        `INSERT INTO calls (id, subject_id, task_id, session_id, definition_id, sent)
         VALUES (?, ?, ?, ?, ?, 1)`,
      ),
      read: db.prepare('UPDATE calls SET read_kind = ?, read_name = ? WHERE id = ?'),
      enlist: db.prepare('INSERT INTO untallied VALUES (?)'),
      arguments: db.prepare('INSERT INTO payloads VALUES (?, ?, CAST(? AS TEXT), NULL)'),
      close: db.prepare(
        'UPDATE calls SET outcome = ?, reason = ?, sent = ?, duration_us = ?, error = ? WHERE id = ?',
      ),
      result: db.prepare(
        'UPDATE payloads SET flags = flags | ?, result = CAST(? AS TEXT) WHERE call_id = ?',
      ),
    }
    endLeftOpen(db)
  }

  /**
   * A Tool's subject is committed on its own, so that a batch that rolls back leaves no remembered
   * id dangling. A name that means no Tool is not remembered, since retention deletes its subject.
   */
  subjectId(subject: Subject): SubjectId {
    if (subject[1] === '') return () => this.#store(subject)
    const last = this.#last
    if (last?.subject.every((part, at) => part === subject[at])) return last.id
    const key = subject.join('\0')
    let id = this.#subjects.get(key)
    if (id === undefined) this.#subjects.set(key, (id = this.#store(subject)))
    this.#last = { subject, id }
    return id
  }

  #store(subject: Subject): number {
    return Number(this.#sql.subject.all(...subject)[0])
  }

  /** From here on the Call counts as possibly sent. */
  open(row: OpenRow): void {
    const { id, subjectId, taskId, sessionId, definitionId, read, arguments: payload } = row
    const subject = typeof subjectId === 'number' ? subjectId : subjectId()
    this.#sql.open.run(id, subject, taskId, sessionId ?? null, definitionId)
    if (read) this.#sql.read.run(read.kind, read.name, id)
    this.#sql.enlist.run(id)
    if (payload) this.#sql.arguments.run(id, flagsOf(payload, 'arguments'), payload.text)
  }

  close({ id, outcome, reason, sent, durationUs, error, result }: ClosingRow): void {
    this.#sql.close.run(outcome, reason, Number(sent), durationUs, error, id)
    if (result) this.#sql.result.run(flagsOf(result, 'result'), result.text, id)
  }
}
