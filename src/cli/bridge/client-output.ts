import type { Readable, Writable } from 'node:stream'
import { LIMITS } from '../../shared/limits.ts'

/** The bridge's standard output. While the client does not read it, the engine is not read either. */
export class ClientOutput {
  readonly #stream: Writable
  readonly #unreadBytes: number
  #paused: Readable | undefined
  /** The lines that the engine's latest chunk has given so far. They leave in one write. */
  #gathered: string | undefined

  constructor(stream: Writable, unreadBytes: number = LIMITS.bridgeUnreadBytes) {
    this.#stream = stream
    this.#unreadBytes = unreadBytes
    stream.on('drain', () => this.#paused?.resume())
  }

  readonly write = (line: string): void => {
    if (this.#gathered === undefined) this.#stream.write(`${line}\n`)
    else this.#gathered += `${line}\n`
  }

  /** Gives `read` each chunk of `source`, for as long as the client keeps up with what it writes. */
  follow(source: Readable, read: (chunk: Buffer) => void): void {
    const stream = this.#stream
    source.on('data', (chunk: Buffer) => {
      this.#gathered = ''
      read(chunk)
      if (this.#gathered) stream.write(this.#gathered)
      this.#gathered = undefined
      if (stream.writableNeedDrain && stream.writableLength > this.#unreadBytes) {
        this.#paused = source.pause()
      }
    })
  }

  /** Calls `done` once everything has been written. */
  end(done: () => void): void {
    this.#stream.write('', done)
  }
}
