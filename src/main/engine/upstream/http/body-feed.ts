import type { Transform } from 'node:stream'
import type { Dispatcher } from 'undici'
import { protocolFault, type Fault } from '../fault.ts'
import { Intake, type Pausable } from '../intake.ts'
import { SMALL_MESSAGE_BYTES } from '../reading-budget.ts'
import type { Body } from './bodies.ts'
import type { Endpoint } from './endpoint.ts'

type Decompressor = 'createUnzip' | 'createBrotliDecompress' | 'createZstdDecompress'

/** By name in node:zlib, which is loaded only for a server that compresses. */
export const DECOMPRESSORS = new Map<string, Decompressor>([
  ['gzip', 'createUnzip'],
  ['x-gzip', 'createUnzip'],
  ['deflate', 'createUnzip'],
  ['br', 'createBrotliDecompress'],
  ['zstd', 'createZstdDecompress'],
])

/** Feeds a response's bytes to its Body: decoded, and no faster than the engine can afford. */
export class BodyFeed {
  readonly #body: Body
  readonly #endpoint: Endpoint
  readonly #onHold: ((held: boolean) => void) | undefined
  /** The length that the response states, or NaN. */
  #length: number
  #bytes = 0
  #decompressor: Transform | undefined
  #intake: Intake | undefined

  constructor(body: Body, length: number, endpoint: Endpoint, onHold?: (held: boolean) => void) {
    this.#body = body
    this.#length = length
    this.#endpoint = endpoint
    this.#onHold = onHold
  }

  /** From now on the Body gets decoded bytes, so that its limit and the budget count those. */
  decompress(kind: Decompressor, onFault: (fault: Fault) => void): void {
    const decompressor = process.getBuiltinModule('node:zlib')[kind]()
    this.#length = Number.NaN
    this.#decompressor = decompressor
      .on('data', (chunk: Buffer) => this.#feed(chunk, decompressor))
      .on('end', () => this.#finish())
      .on('error', ({ message }) =>
        onFault(protocolFault(`The server’s compressed response is damaged: ${message}.`)),
      )
  }

  push(chunk: Buffer, response: Dispatcher.DispatchController): void {
    if (!this.#decompressor) return this.#feed(chunk, response)
    if (this.#decompressor.write(chunk) || response.paused) return
    response.pause()
    this.#decompressor.once('drain', () => response.resume())
  }

  end(): void {
    if (this.#decompressor) this.#decompressor.end()
    else this.#finish()
  }

  abort(): void {
    this.#intake?.close()
    this.#decompressor?.destroy()
  }

  #feed(chunk: Buffer, stream: Pausable): void {
    this.#bytes += chunk.length
    // A pause after the last byte saves nothing, and undici would miss the response's end.
    if (this.#bytes <= SMALL_MESSAGE_BYTES || this.#bytes === this.#length) {
      return this.#body.push(chunk)
    }
    const { options, inbox } = this.#endpoint
    this.#intake ??= new Intake(stream, options, inbox, this.#onHold)
    this.#intake.read(chunk, this.#body)
  }

  #finish(): void {
    this.#intake?.close()
    this.#body.end()
  }
}
