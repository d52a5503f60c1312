import { ERROR_CODE } from '../../mcp/errors.ts'
import { errorMessage, type IdJson, NO_ID } from '../../mcp/messages.ts'
import { messageOf } from '../../shared/errors.ts'
import { LIMITS } from '../../shared/limits.ts'
import { PATIENCE_MS, pause } from './engine-link.ts'
import { answerFor, answerSaying, NO_ROOM, unreachable } from './failures.ts'
import type { GatewayClient, Trip, TripEnd } from './gateway-client.ts'
import { LegacySession } from './legacy-session.ts'
import { type BridgedMessage, isAnswer, readLine } from './message.ts'
import { followSubscription } from './streams.ts'

const RETRY_MS = 100
const NOT_JSON = { code: ERROR_CODE.parse, message: 'The message is not JSON.' }

type Write = (message: string) => void

/** Carries each message of one stdio client to the gateway, and what comes back. */
export class Relay {
  readonly #gateway: GatewayClient
  readonly #write: Write
  readonly #open = new Map<IdJson, { cancel: AbortController; modern: boolean }>()
  readonly #running = new Set<Promise<void>>()
  /** How many more characters of requests may await an answer. */
  #room: number
  #session: LegacySession
  /** Later messages wait for `initialize`, whose answer gives their headers. */
  #handshake: Promise<void> = Promise.resolve()

  constructor(gateway: GatewayClient, write: Write, room: number = LIMITS.bridgeRequestBytes) {
    this.#gateway = gateway
    this.#write = write
    this.#room = room
    this.#session = new LegacySession(gateway)
  }

  receive(line: string): void {
    let messages: BridgedMessage[]
    try {
      messages = readLine(line)
    } catch {
      return this.#write(errorMessage(NO_ID, NOT_JSON))
    }
    for (const message of messages) this.#take(message)
  }

  /** Resolves once every request has its answer. */
  async finish(): Promise<void> {
    await Promise.all(this.#running)
    await this.#session.end()
  }

  #take(message: BridgedMessage): void {
    const { id, cancels, text } = message
    if (cancels !== undefined && !this.#cancel(cancels)) return
    // Refused rather than left in the pipe, where a cancellation would be stuck behind it.
    if (id !== undefined && text.length > this.#room) {
      return this.#write(answerSaying(message, id, NO_ROOM))
    }
    const work = this.#carry(message)
    if (message.method === 'initialize') this.#handshake = work
    if (message.row?.lasting) return
    this.#running.add(work)
    void work.then(() => this.#running.delete(work))
  }

  /** Whether the gateway has to be told too: closing a modern request's response tells it. */
  #cancel(id: IdJson): boolean {
    const request = this.#open.get(id)
    request?.cancel.abort()
    return request?.modern === false
  }

  async #carry(message: BridgedMessage): Promise<void> {
    const { id } = message
    const open = { cancel: new AbortController(), modern: message.modernHeaders !== undefined }
    const { signal } = open.cancel
    const write: Write = (text) => {
      if (!signal.aborted) this.#write(text)
    }
    if (id !== undefined) this.#open.set(id, open)
    this.#room -= message.text.length
    try {
      await this.#handshake
      const end = message.row?.lasting
        ? await followSubscription(this.#gateway, message, signal, write)
        : await this.#post(message, signal, write)
      if (id !== undefined && end.kind !== 'done') write(answerFor(message, id, end))
    } catch (error) {
      if (id !== undefined) write(answerSaying(message, id, unreachable(messageOf(error))))
    }
    this.#room += message.text.length
    // The client may have used the id again after cancelling this request.
    if (id !== undefined && this.#open.get(id) === open) this.#open.delete(id)
  }

  /** Ends `done` only when the message needs no further answer. */
  async #post(message: BridgedMessage, signal: AbortSignal, write: Write): Promise<TripEnd> {
    const starts = message.method === 'initialize'
    if (starts) {
      void this.#session.end()
      this.#session = new LegacySession(this.#gateway)
    }
    const session = this.#session
    let answered = false
    const trip: Trip = {
      method: 'POST',
      headers: message.modernHeaders ?? session.headers,
      body: message.text,
      signal,
      onOpen: starts ? (response) => session.takeId(response) : undefined,
      onMessage(text) {
        answered ||= isAnswer(text)
        if (starts) session.takeRevision(text)
        write(text)
      },
    }
    // The gateway runs nothing for a method that is not in the table.
    const repeatable = message.row?.repeatable ?? true
    const end = await this.#deliver(trip, () => repeatable && !answered)
    if (message.method === 'notifications/initialized') session.follow(this.#write)
    if (answered) return { kind: 'done' }
    return end.kind === 'done' ? { kind: 'lost' } : end
  }

  /** What no engine took goes to the next one. What may have arrived does so only if harmless. */
  async #deliver(trip: Trip, mayRepeat: () => boolean): Promise<TripEnd> {
    const giveUpAt = Date.now() + PATIENCE_MS
    for (;;) {
      const url = await this.#gateway.link.reach()
      if (trip.signal?.aborted) return { kind: 'not_taken' }
      const end = await this.#gateway.send(url, trip)
      const again = end.kind === 'not_taken' || (end.kind === 'lost' && mayRepeat())
      if (!again || trip.signal?.aborted || Date.now() > giveUpAt) return end
      await pause(RETRY_MS)
    }
  }
}
