import type { ServerResponse } from 'node:http'
import { countSeparators } from '../../../../mcp/json.ts'
import { type InFlightLimits, KIB } from '../../../../shared/limits.ts'
import type { Cancel, Clock } from '../../../engine/base/clock.ts'
import { ByteBudget, type Release } from './byte-budget.ts'

/** The budgets of `IN_FLIGHT`, which all Agents share. */
export interface Budgets {
  limits: InFlightLimits
  ordinary: ByteBudget
  arriving: ByteBudget
  running: ByteBudget
  unread: ByteBudget
}

export function createBudgets(limits: InFlightLimits): Budgets {
  return {
    limits,
    ordinary: new ByteBudget(limits.ordinaryBytes),
    arriving: new ByteBudget(limits.arrivingBytes),
    running: new ByteBudget(limits.runningBytes),
    unread: new ByteBudget(limits.unreadBytes),
  }
}

/** The socket, the HTTP objects and the Call of one open request. */
export const REQUEST_OVERHEAD_BYTES = 16 * KIB
/** What parsing makes of each `{`, `[`, `,` and `:`. */
const SEPARATOR_BYTES = 48

/**
 * The memory that a body takes until it is answered: its text, its parsed value, the text for the
 * server, and that text's bytes. Beyond ASCII, the first three take two bytes for each character.
 */
export function costOf(text: string, bytes: number): number {
  const width = text.length === bytes ? 1 : 2
  return bytes + 3 * width * text.length + SEPARATOR_BYTES * countSeparators(text)
}

/**
 * What one request or stream holds of the budgets. All of it is given back once the response has
 * closed and the work that the request started has ended.
 *
 * A request takes the budgets in one order (ordinary, arriving, running), and an answer never
 * waits. So whoever waits, waits for somebody who can finish without them.
 */
export class Footprint {
  readonly budgets: Budgets
  readonly agentId: string
  readonly clock: Clock
  /** Whether the response has been delivered, or the client has gone. */
  closed = false
  readonly #releases: Release[] = []
  readonly #closeListeners: (() => void)[] = []
  #forsaken: PromiseWithResolvers<void> | undefined
  #users = 1
  #waitedMs = 0

  /** Without an HTTP response to close with, it is closed by `close`. */
  constructor(budgets: Budgets, agentId: string, clock: Clock, res?: ServerResponse) {
    this.budgets = budgets
    this.agentId = agentId
    this.clock = clock
    if (!res) return
    res.on('close', this.close)
    // A pipelined response has no socket yet, and never closes if the connection ends first.
    if (res.socket) return
    const socket = res.req.socket.setMaxListeners(0).on('close', this.close)
    this.onClose(() => socket.off('close', this.close))
  }

  onClose(listener: () => void): void {
    this.#closeListeners.push(listener)
  }

  /** The client is quitting. It may still read an answer, but nobody should wait for its sake. */
  forsake(): void {
    ;(this.#forsaken ??= Promise.withResolvers()).resolve()
  }

  /** Runs the listener once the client has gone, or is quitting. */
  whenGone(listener: () => void): void {
    if (this.closed) return listener()
    this.onClose(listener)
    void (this.#forsaken ??= Promise.withResolvers()).promise.then(listener)
  }

  /** Undefined when there is no room. The bytes may be given back early. */
  take(budget: ByteBudget, bytes: number): Release | undefined {
    const release = this.closed ? undefined : budget.take(this.agentId, bytes)
    if (release) this.#releases.push(release)
    return release
  }

  /** Like `take`, but waits for room. */
  takeInTurn(budget: ByteBudget, bytes: number): Promise<Release | undefined> {
    return this.waitFor(budget, () => this.take(budget, bytes))
  }

  /**
   * Tries `attempt` whenever the budget gets bytes back, until it gives something. Undefined when
   * the client has gone, or the request has waited for as long as it may.
   */
  waitFor<Value>(budget: ByteBudget, attempt: () => Value): Promise<Value | undefined> {
    const first = attempt()
    if (first || this.closed) return Promise.resolve(first)
    const since = this.clock.awake()
    const left = this.budgets.limits.waitMs - this.#waitedMs
    return new Promise((resolve) => {
      const settle = (value?: Value): void => {
        this.#waitedMs += this.clock.awake() - since
        stopWatching()
        cancelTimer()
        resolve(value)
      }
      const stopWatching = budget.watch(() => {
        const value = attempt()
        if (value) settle(value)
      })
      const cancelTimer: Cancel = this.clock.deadline(left, () => settle())
      this.onClose(() => settle())
    })
  }

  /**
   * Running a Tool for an Agent that is behind with its results would only add one to drop.
   * Undefined when it is not behind, and else a promise of whether it has caught up in time.
   */
  catchingUp(): Promise<boolean | undefined> | undefined {
    const { unread } = this.budgets
    if (!unread.isTight(this.agentId)) return undefined
    return this.waitFor(unread, () => !unread.isTight(this.agentId))
  }

  /** Keeps the bytes until `leave` is called, since a Call may outlive its response. */
  enter(): void {
    this.#users++
  }

  leave(): void {
    if (--this.#users === 0) for (const release of this.#releases) release()
  }

  readonly close = (): void => {
    if (this.closed) return
    this.closed = true
    for (const listener of this.#closeListeners) listener()
    this.leave()
  }
}
