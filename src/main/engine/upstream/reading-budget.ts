import { KIB } from '../../../shared/limits.ts'

/** A message of up to this size never waits, so ordinary answers pass whatever else is going on. */
export const SMALL_MESSAGE_BYTES = 64 * KIB

/** How many servers may each finish one message beyond the budget. */
const MOST_LEADERS = 4

/** One stream from a server. */
export interface BudgetedReader {
  /** Shared by all readers of one server. */
  readonly server: object
  /** Stops reading, or goes on. */
  holdBack(held: boolean): void
}

/**
 * Bounds the bytes of large messages that are partly read. Once the budget is spent, their readers
 * wait, except for a few leaders: only a finished message frees bytes. A server has one leader at
 * most, so that one which stalls in the middle of its answers does not hold up the others.
 */
export class ReadingBudget {
  readonly #limit: number
  readonly #sizes = new Map<BudgetedReader, number>()
  readonly #waiting = new Set<BudgetedReader>()
  readonly #leaders = new Map<object, BudgetedReader>()
  #spent = 0

  constructor(limit: number) {
    this.#limit = limit
  }

  /** `reader` now holds this much of an unfinished message. */
  hold(reader: BudgetedReader, bytes: number): void {
    if (bytes <= SMALL_MESSAGE_BYTES) return this.release(reader)
    this.#spent += bytes - (this.#sizes.get(reader) ?? 0)
    this.#sizes.set(reader, bytes)
    if (this.#waiting.has(reader) || this.#admit(reader)) return
    this.#waiting.add(reader)
    reader.holdBack(true)
  }

  release(reader: BudgetedReader): void {
    const size = this.#sizes.get(reader)
    if (size === undefined) return
    this.#spent -= size
    this.#sizes.delete(reader)
    if (this.#leaders.get(reader.server) === reader) this.#leaders.delete(reader.server)
    for (const waiting of this.#waiting) {
      if (waiting !== reader && !this.#admit(waiting)) continue
      this.#waiting.delete(waiting)
      waiting.holdBack(false)
    }
  }

  /** Whether `reader` may go on, if need be by becoming its server's leader. */
  #admit(reader: BudgetedReader): boolean {
    if (this.#spent <= this.#limit) return true
    if (!this.#leaders.has(reader.server) && this.#leaders.size < MOST_LEADERS) {
      this.#leaders.set(reader.server, reader)
    }
    return this.#leaders.get(reader.server) === reader
  }
}
