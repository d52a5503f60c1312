import type { Duplex } from 'node:stream'
import { LIMITS } from '../../../../shared/limits.ts'
import { Lines } from '../../../engine/upstream/stdio/lines.ts'
import type { Release } from '../transport/byte-budget.ts'
import type { Footprint } from '../transport/footprint.ts'
import { type HttpRefusal, REFUSAL } from '../transport/refusals.ts'

const NEWLINE = 0x0a

export interface IntakeListener {
  /** A new one, for this connection's Agent. */
  footprint(): Footprint
  /** `release` gives back the room that a large line took while it arrived. */
  onLine(text: string, release: Release | undefined): void
  /** Only the two ends of this line were kept. */
  onSkipped(head: string, tail: string, reason: HttpRefusal): void
}

/** Reads a bridge's lines. A large one is left in the socket until there is room for it. */
export class BridgeIntake {
  readonly #socket: Duplex
  readonly #listener: IntakeListener
  readonly #largeBytes: number
  readonly #lines: Lines
  /** What the large line under way holds of the `arriving` budget, or waits for. */
  #arriving: Footprint | undefined
  /** Whether the line under way has found no room, and is being thrown away. */
  #skipping = false
  #pauses = 0

  constructor(socket: Duplex, largeBytes: number, listener: IntakeListener) {
    this.#socket = socket
    this.#listener = listener
    this.#largeBytes = largeBytes
    this.#lines = new Lines({
      limit: () => (this.#skipping ? 0 : LIMITS.requestBytes),
      onLine: (text) => listener.onLine(text, this.#endLine()),
      onOversize: (head, tail) => {
        const reason = this.#skipping ? REFUSAL.overBudget : REFUSAL.tooLarge
        this.#endLine()?.()
        listener.onSkipped(head, tail, reason)
      },
    })
  }

  push(chunk: Buffer): void {
    // The limit is read once for a chunk, and the lines after a skipped one have the usual limit.
    const split = this.#skipping ? chunk.indexOf(NEWLINE) + 1 : 0
    if (split > 0) this.#lines.push(chunk.subarray(0, split))
    this.#lines.push(split > 0 ? chunk.subarray(split) : chunk)
    if (!this.#arriving && this.#lines.held > this.#largeBytes) void this.#makeRoom()
  }

  /** Reads nothing more until the returned function is called. */
  pause(): () => void {
    if (this.#pauses++ === 0) this.#socket.pause()
    return () => {
      if (--this.#pauses === 0) this.#socket.resume()
    }
  }

  close(): void {
    this.#arriving?.close()
  }

  /** A line's length is not known until it ends, so it takes the room of the longest. */
  async #makeRoom(): Promise<void> {
    const footprint = (this.#arriving = this.#listener.footprint())
    const { arriving } = footprint.budgets
    if (footprint.take(arriving, LIMITS.requestBytes)) return
    const resume = this.pause()
    this.#skipping = !(await footprint.takeInTurn(arriving, LIMITS.requestBytes))
    resume()
  }

  #endLine(): Release | undefined {
    const arriving = this.#arriving
    this.#arriving = undefined
    this.#skipping = false
    return arriving && (() => arriving.close())
  }
}
