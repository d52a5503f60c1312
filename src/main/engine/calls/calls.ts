import { messageOf, ToolwatchError } from '../../../shared/errors.ts'
import { OUTCOME } from '../../../shared/explanations.ts'
import { SECOND } from '../../../shared/time.ts'
import type { Cancel } from '../clock.ts'
import type { Core } from '../core.ts'
import { Roster } from '../roster.ts'
import { Call } from './call.ts'
import { IdIssuer } from './id-issuer.ts'
import { type ClosingRow, Recorder } from './recorder.ts'
import type { CallRequest, FinishedCall, RunningCall } from './request.ts'
import { TaskIds } from './task-ids.ts'

const RETRY_MS = 2 * SECOND

/** The Calls that are running, and what they share. */
export class Calls {
  readonly ids: IdIssuer
  readonly tasks: TaskIds
  readonly recorder: Recorder
  /** False once the engine is stopping: no Call may start. */
  accepting = true
  /** Told of every Call whose Outcome is committed. */
  onFinished: ((call: FinishedCall) => void) | undefined
  readonly #core: Core
  readonly #running = new Roster<Call>()
  /** Outcomes that the store could not take yet. */
  #unwritten: ClosingRow[] = []
  /** Whether the latest Call found another one running. */
  #crowded = false
  #cancelRetry: Cancel | undefined

  constructor(core: Core) {
    this.#core = core
    this.ids = new IdIssuer(core.db)
    this.tasks = new TaskIds(core.db)
    this.recorder = new Recorder(core.db)
  }

  get running(): number {
    return this.#running.size
  }

  start(request: CallRequest): RunningCall {
    if (!this.accepting)
      throw new ToolwatchError('unavailable', 'Toolwatch is stopping. Nothing was sent.')
    this.#crowded = this.#running.size > 0
    const call = new Call(this.#core, this, request)
    const place = this.#running.add(call)
    call.finished.then(
      (finished) => {
        this.#running.remove(place)
        this.onFinished?.(finished)
      },
      () => this.#running.remove(place),
    )
    return call
  }

  /** Stops the Calls that have not left yet and that policy no longer admits. */
  readmit(): void {
    for (const call of this.#running.all()) call.readmit()
  }

  readonly isLiveToken = (token: string): boolean =>
    (this.#core.agents.byToken(token) ?? this.#core.sources.hostByToken(token)) !== undefined

  /** A Call that runs alone need not wait for the event loop to gather a batch. */
  commit(write: () => void): Promise<void> {
    const { commits } = this.#core
    return this.#crowded ? commits.add(write) : commits.addNow(write)
  }

  /** An Outcome that cannot be written is kept and tried again, and its caller is told the truth. */
  async commitOutcome(row: ClosingRow): Promise<void> {
    try {
      await this.commit(() => this.recorder.close(row))
      this.#core.events.changed('calls')
    } catch (error) {
      this.#core.log.error({ err: error, call: row.id }, 'Could not record an Outcome')
      this.#unwritten.push(row)
      this.#cancelRetry ??= this.#core.clock.after(RETRY_MS, () => void this.#retry())
      const advice = row.sent ? OUTCOME.outcome_unknown.nextStep : 'Nothing was sent.'
      throw new ToolwatchError(
        'store_unusable',
        `Toolwatch could not record how the Call ended. ${advice} ${messageOf(error)}`,
      )
    }
  }

  /** Takes no more Calls, and waits for the running ones. */
  async drain(): Promise<void> {
    this.accepting = false
    await Promise.allSettled(this.#running.all().map((call) => call.finished))
  }

  /** Call this after closing the upstreams has begun, so that sent Calls end as interrupted. */
  async stop(): Promise<void> {
    for (const call of this.#running.all()) call.cancel()
    await this.drain()
    this.#cancelRetry?.()
    await this.#retry()
    this.#cancelRetry?.()
  }

  async #retry(): Promise<void> {
    const rows = this.#unwritten
    this.#unwritten = []
    this.#cancelRetry = undefined
    await Promise.allSettled(rows.map((row) => this.commitOutcome(row)))
  }
}
