import type { Database } from 'better-sqlite3'
import type { ClientProfile } from '../../../../mcp/capabilities.ts'
import type { Question } from '../../../../mcp/questions.ts'
import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { SECOND } from '../../../../shared/time.ts'
import type { Cancel, Clock } from '../../base/clock.ts'
import { type Events, Signal } from '../../base/events.ts'
import type { Log } from '../../base/log.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { CommitQueue } from '../../base/store/commit-queue.ts'
import { explainStoreError } from '../../base/store/errors.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { ClientSession, ClientSessions } from '../sessions/client-sessions.ts'
import type { Upstreams } from '../upstreams/upstreams.ts'
import type { Ending } from './classify.ts'
import { IdIssuer } from './id-issuer.ts'
import { ERROR_CHARACTERS, retain, type RetainedPayload, shortMasked } from './payloads.ts'
import { type ClosingRow, type OpenRow, Recorder } from './recorder.ts'
import { RoundRows } from './round-rows.ts'
import { SessionRows } from './session-rows.ts'
import { TaskIds } from './task-ids.ts'

interface RecordsDeps {
  db: Database
  commits: CommitQueue
  clock: Clock
  events: Events
  log: Log
  masker: Masker
  sessions: ClientSessions
  upstreams: Pick<Upstreams, 'secretReader'>
}

const READ_KINDS = { 'prompts/get': 'prompt', 'resources/read': 'resource' } as const
const READ_NAME_CHARACTERS = 1024
const RETRY_MS = 2 * SECOND

export interface ReadRequest {
  session: ClientSession
  /** Undefined when the name or the URI leads to no Source. */
  source: SourceRecord | undefined
  method: keyof typeof READ_KINDS
  /** The prompt's name as it was asked for, or the URI. */
  name: string
  paramsJson: string
  traceparent: string | undefined
}

export interface OpenRead {
  id: number
  /** Never rejects: an Outcome that the store cannot take is tried again later. */
  close(ending: Ending): Promise<void>
}

/** What Calls and reads share in the store, and the records of sessions, rounds and reads. */
export class Records {
  readonly readEnded = new Signal<{
    id: number
    source: SourceRecord | undefined
    ending: Ending
  }>()
  readonly ids: IdIssuer
  readonly tasks: TaskIds
  readonly recorder: Recorder
  readonly #deps: RecordsDeps
  readonly #sessions: SessionRows
  readonly #rounds: RoundRows
  /** Outcomes of reads that the store could not take yet. */
  readonly #unwritten: ClosingRow[] = []
  #cancelRetry: Cancel | undefined
  #stopped = false

  constructor(deps: RecordsDeps) {
    this.#deps = deps
    this.ids = new IdIssuer(deps.db)
    this.tasks = new TaskIds(deps.db)
    this.recorder = new Recorder(deps.db)
    this.#sessions = new SessionRows(deps)
    this.#rounds = new RoundRows(deps.db)
    deps.sessions.ended.on((session) => this.#tryTo(() => this.#sessions.noteSeen(session)))
  }

  /** Stores the session the first time. Undefined if the store cannot be written. */
  sessionId(session: ClientSession): number | undefined {
    return this.#tryTo(() => this.#sessions.idOf(session))
  }

  /** What the client of this session said in its handshake, perhaps before a restart. */
  profileOf(agentId: string, key: string): ClientProfile | undefined {
    return this.#tryTo(() => this.#sessions.profileOf(agentId, key))
  }

  /** Retention calls this first, so that it spares the sessions that are live. */
  noteLiveSessions(): void {
    for (const session of this.#deps.sessions.all()) this.#sessions.noteSeen(session)
  }

  /**
   * Records a question that was put to the client during a running Call or read. Give the returned
   * function the answer, or undefined if none will come.
   */
  asked(
    callId: number,
    source: SourceRecord,
    { method, params = {} }: Question,
  ): (answerJson: string | undefined) => void {
    const { clock, masker } = this.#deps
    const started = clock.elapsed()
    const row = {
      callId,
      method: shortMasked(method, LIMITS.nameCharacters, masker),
      askedAt: clock.now(),
      question: this.#retained(JSON.stringify(params), source),
    }
    let roundId: number | undefined
    this.#commit(() => (roundId = this.#rounds.ask(row))).catch((error: unknown) => {
      roundId = undefined
      this.#failed(error)
    })
    return (answerJson) => {
      const end = {
        waitedUs: this.#microsSince(started),
        answered: answerJson !== undefined,
        answer: this.#retained(answerJson, source),
      }
      this.#commit(() => {
        if (roundId !== undefined) this.#rounds.answer({ ...end, roundId })
      }).catch(this.#failed)
    }
  }

  /** Commits the start of a prompt's or a resource's read. If that fails, it must not be sent. */
  async openRead(read: ReadRequest): Promise<OpenRead> {
    const { clock, db, masker, upstreams } = this.#deps
    const { session, source } = read
    const started = clock.elapsed()
    const id = this.ids.next(clock.now())
    const task = this.tasks.taskOf(id, session.agent.id, read)
    await upstreams.secretReader.pending()
    try {
      const name = this.#isMaskable(read.name, source) ? read.name : ''
      const row: OpenRow = {
        id,
        subjectId: this.recorder.subjectId([session.agent.id, source?.id ?? '', '', '']),
        taskId: task.id,
        sessionId: this.sessionId(session),
        definitionId: null,
        read: {
          kind: READ_KINDS[read.method],
          name: shortMasked(name, READ_NAME_CHARACTERS, masker),
        },
        arguments: this.#retained(read.paramsJson, source),
      }
      await this.#commit(() => this.recorder.open(row))
    } catch (error) {
      const cause = messageOf(explainStoreError(error, db.name))
      const message = `Nothing was sent, because Toolwatch could not record the read. ${cause}`
      throw new ToolwatchError('store_unusable', message)
    }
    let closed: Promise<void> | undefined
    const close = (ending: Ending): Promise<void> => {
      const { outcome, reason, sent, detail, result } = ending
      this.readEnded.emit({ id, source, ending })
      task.activeAt = clock.now()
      return this.#closeRead({
        id,
        outcome,
        reason,
        sent,
        durationUs: this.#microsSince(started),
        error: reason && detail ? shortMasked(detail, ERROR_CHARACTERS, masker) : null,
        result: this.#retained(result?.json, source),
      })
    }
    return { id, close: (ending) => (closed ??= close(ending)) }
  }

  /** Tries the unwritten Outcomes once more. What is still open is `interrupted` at the next start. */
  async stop(): Promise<void> {
    this.#stopped = true
    this.#cancelRetry?.()
    await this.#retry()
  }

  async #closeRead(row: ClosingRow): Promise<void> {
    try {
      await this.#commit(() => this.recorder.close(row))
    } catch (error) {
      this.#failed(error)
      if (this.#stopped) return
      this.#unwritten.push(row)
      this.#cancelRetry ??= this.#deps.clock.after(RETRY_MS, () => void this.#retry())
    }
  }

  async #retry(): Promise<void> {
    this.#cancelRetry = undefined
    await Promise.all(this.#unwritten.splice(0).map((row) => this.#closeRead(row)))
  }

  async #commit(write: () => void): Promise<void> {
    await this.#deps.commits.add(write)
    this.#deps.events.changed('calls')
  }

  /** False if the text may hold a secret that the keychain has not given up yet. */
  #isMaskable(text: string, source: SourceRecord | undefined): boolean {
    return !(source && this.#deps.upstreams.secretReader.possibleOwner(text, source))
  }

  #retained(
    json: string | undefined,
    source: SourceRecord | undefined,
  ): RetainedPayload | undefined {
    const keep = source?.options.keep_payloads ?? true
    return keep && json !== undefined && this.#isMaskable(json, source)
      ? retain(json, this.#deps.masker)
      : undefined
  }

  #microsSince(elapsed: number): number {
    return Math.round((this.#deps.clock.elapsed() - elapsed) * 1000)
  }

  #tryTo<Result>(work: () => Result): Result | undefined {
    try {
      return work()
    } catch (error) {
      this.#failed(error)
      return undefined
    }
  }

  readonly #failed = (error: unknown): void => {
    this.#deps.log.error({ err: error }, 'Could not record a session, a round or a read')
  }
}
