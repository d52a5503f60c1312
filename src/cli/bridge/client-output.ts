import type { Readable, Writable } from 'node:stream'
import { onOneLine } from '../../mcp/json.ts'
import { LIMITS } from '../../shared/limits.ts'

/** The bridge's standard output. While the client does not read it, the gateway is not read either. */
export class ClientOutput {
  readonly #stream: Writable
  readonly #unreadBytes: number
  readonly #paused = new Set<Readable>()

  constructor(stream: Writable, unreadBytes: number = LIMITS.bridgeUnreadBytes) {
    this.#stream = stream
    this.#unreadBytes = unreadBytes
    stream.on('drain', () => {
      for (const source of this.#paused) source.resume()
      this.#paused.clear()
    })
  }

  readonly write = (message: string): void => {
    this.#stream.write(`${onOneLine(message)}\n`)
  }

  /** Pauses `source` if the client is behind, until it has caught up. */
  pace(source: Readable): void {
    const { writableLength, writableNeedDrain } = this.#stream
    if (writableNeedDrain && writableLength > this.#unreadBytes) this.#paused.add(source.pause())
  }
}
