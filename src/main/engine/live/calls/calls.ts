import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'
import { OUTCOME } from '../../../../shared/explanations.ts'
import { SECOND } from '../../../../shared/time.ts'
import type { Cancel } from '../../base/clock.ts'
import { Signal } from '../../base/events.ts'
import type { Log } from '../../base/log.ts'
import { within } from '../../base/pacing.ts'
import { Roster } from '../../base/roster.ts'
import type { CommitQueue } from '../../base/store/commit-queue.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { LiveCall, type CallDeps } from './call.ts'
import type { ClosingRow } from './recorder.ts'
import type { CallRequest, FinishedCall, RunningCall } from './request.ts'

interface CallsDeps extends CallDeps {
  commits: CommitQueue
  log: Log
  sources: Sources
  agents: Agents
}

const RETRY_MS = 2 * SECOND
/** How long new Calls are turned away so that the running ones can end. */
const LONGEST_HOLD_MS = 2 * SECOND

/** The Calls that are running, and what they share. */
export class Calls {
  /** Every Call whose Outcome is committed. */
  readonly finished = new Signal<FinishedCall>()
  readonly #deps: CallsDeps
  readonly #running = new Roster<LiveCall>()
  /** Outcomes that the store could not take yet. */
  #unwritten: ClosingRow[] = []
  /** Whether the latest Call found another one running. */
  #crowded = false
  #draining = false
  #held = false
  #cancelRetry: Cancel | undefined

  constructor(deps: CallsDeps) {
    this.#deps = deps
    for (const policy of [deps.sources.saved, deps.catalog.replaced, deps.agents.saved]) {
      policy.on(() => this.#readmit())
    }
    this.finished.on(({ reason, request: { route } }) => {
      if (reason === 'not_sent' && route) deps.checks.demand(route.source)
    })
  }

  /** False while the engine is stopping, or about to replace its store: no Call may start. */
  get accepting(): boolean {
    return !this.#draining && !this.#held
  }

  get running(): number {
    return this.#running.size
  }

  start(request: CallRequest): RunningCall {
    if (!this.accepting)
      throw new ToolwatchError('unavailable', 'Toolwatch is stopping. Nothing was sent.')
    this.#crowded = this.#running.size > 0
    const call = new LiveCall(this.#deps, this, request)
    const place = this.#running.add(call)
    call.finished.then(
      (finished) => {
        this.#running.remove(place)
        this.finished.emit(finished)
      },
      () => this.#running.remove(place),
    )
    return call
  }

  /** Stops the Calls that have not left yet and that policy no longer admits. */
  #readmit(): void {
    for (const call of this.#running.all()) call.readmit()
  }

  /** A Call that runs alone need not wait for the event loop to gather a batch. */
  commit(write: () => void): Promise<void> {
    const { commits } = this.#deps
    return this.#crowded ? commits.add(write) : commits.addNow(write)
  }

  /** An Outcome that cannot be written is kept and tried again, and its caller is told the truth. */
  async commitOutcome(row: ClosingRow): Promise<void> {
    try {
      await this.commit(() => this.#deps.records.recorder.close(row))
      this.#deps.events.changed('calls')
    } catch (error) {
      this.#deps.log.error({ err: error, call: row.id }, 'Could not record an Outcome')
      this.#unwritten.push(row)
      this.#cancelRetry ??= this.#deps.clock.after(RETRY_MS, () => void this.#retry())
      const advice = row.sent ? OUTCOME.outcome_unknown.nextStep : 'Nothing was sent.'
      throw new ToolwatchError(
        'store_unusable',
        `Toolwatch could not record how the Call ended. ${advice} ${messageOf(error)}`,
      )
    }
  }

  /** Takes no more Calls, and waits for the running ones. */
  async drain(): Promise<void> {
    this.#draining = true
    await this.#runningEnded()
  }

  /**
   * Waits for a moment at which no Call runs, and from then on takes no more. While a long Call
   * runs, others are served. False if it was cancelled, or the engine stops, before that moment.
   */
  async holdAtLull(cancelled: AbortSignal): Promise<boolean> {
    const givenUp = new Promise((resolve) => cancelled.addEventListener('abort', resolve))
    const wanted = (): boolean => !cancelled.aborted && !this.#draining
    while (wanted()) {
      await Promise.race([this.#runningEnded(), givenUp])
      this.#held = true
      const ended = Promise.race([this.#runningEnded(), givenUp])
      if ((await within(this.#deps.clock, LONGEST_HOLD_MS, ended)) && wanted()) return true
      this.#held = false
    }
    return false
  }

  #runningEnded(): Promise<unknown[]> {
    return Promise.allSettled(this.#running.all().map((call) => call.finished))
  }

  /** Call this after closing the upstreams has begun, so that sent Calls end as interrupted. */
  async stop(): Promise<void> {
    for (const call of this.#running.all()) call.interrupt()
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
