import { memberText } from '../../mcp/json.ts'
import { messageOf } from '../../shared/errors.ts'
import { PATIENCE_MS, pause } from './engine-link.ts'
import { answersFor, answersSaying, unreachable } from './failures.ts'
import type { Ending, Exchange, Gateway } from './gateway.ts'
import { errorAnswer, isAnswer, mirroredHeaders, PARSE_ERROR, readMessage } from './message.ts'
import type { Message } from './message.ts'
import { Session } from './session.ts'
import { followSubscription } from './streams.ts'

const RETRY_MS = 100

/** Carries each message of one stdio client to the gateway, and what comes back. */
export class Relay {
  readonly #gateway: Gateway
  readonly #write: (message: string) => void
  readonly #open = new Map<string, { cancel: AbortController; modern: boolean }>()
  readonly #running = new Set<Promise<void>>()
  #session: Session
  /** Later messages wait for `initialize`, whose answer gives their headers. */
  #handshake: Promise<void> = Promise.resolve()

  constructor(gateway: Gateway, write: (message: string) => void) {
    this.#gateway = gateway
    this.#write = write
    this.#session = new Session(gateway)
  }

  receive(line: string): void {
    let message: Message
    try {
      message = readMessage(line)
    } catch {
      return this.#write(errorAnswer('null', PARSE_ERROR, 'The message is not JSON.'))
    }
    if (message.method === 'notifications/cancelled' && !this.#cancel(message)) return
    const work = this.#carry(message)
    if (message.method === 'initialize') this.#handshake = work
    if (message.method === 'subscriptions/listen') return
    this.#running.add(work)
    void work.then(() => this.#running.delete(work))
  }

  /** Resolves once every request has its answer. */
  async finish(): Promise<void> {
    await Promise.all(this.#running)
    await this.#session.end()
  }

  /** Whether the gateway has to be told too: in 2026-07-28, closing the stream tells it. */
  #cancel({ text }: Message): boolean {
    const id = memberText(memberText(text, 'params') ?? '{}', 'requestId')
    const request = this.#open.get(id ?? '')
    request?.cancel.abort()
    return request?.modern === false
  }

  async #carry(message: Message): Promise<void> {
    const cancel = new AbortController()
    const { signal } = cancel
    const write = (text: string): void => {
      if (!signal.aborted) this.#write(text)
    }
    for (const id of message.ids) this.#open.set(id, { cancel, modern: !!message.revision })
    try {
      await this.#handshake
      const ending =
        message.method === 'subscriptions/listen'
          ? await followSubscription(this.#gateway, message, signal, write)
          : await this.#post(message, signal, write)
      const answered = ending.kind === 'done'
      if (!answered) answersFor(message, ending).forEach(write)
    } catch (error) {
      answersSaying(message, unreachable(messageOf(error))).forEach(write)
    }
    for (const id of message.ids) this.#open.delete(id)
  }

  /** Ends `done` only when the message needs no further answer. */
  async #post(
    message: Message,
    signal: AbortSignal,
    write: (text: string) => void,
  ): Promise<Ending> {
    const starts = message.method === 'initialize'
    if (starts) {
      void this.#session.end()
      this.#session = new Session(this.#gateway)
    }
    const session = this.#session
    let answered = false
    const exchange: Exchange = {
      method: 'POST',
      headers: message.revision ? mirroredHeaders(message) : session.headers,
      body: message.text,
      signal,
      onOpen: starts ? (response) => session.takeId(response) : undefined,
      onMessage(text) {
        answered ||= isAnswer(text)
        if (starts) session.takeRevision(text)
        write(text)
      },
    }
    const ending = await this.#deliver(exchange, () => !answered && !message.holdsCall)
    if (message.method === 'notifications/initialized') session.follow(this.#write)
    if (answered) return { kind: 'done' }
    return ending.kind === 'done' ? { kind: 'lost' } : ending
  }

  /** What no engine took goes to the next one. What may have arrived does so only if harmless. */
  async #deliver(exchange: Exchange, mayRepeat: () => boolean): Promise<Ending> {
    const giveUpAt = Date.now() + PATIENCE_MS
    for (;;) {
      const ending = await this.#gateway.send(await this.#gateway.link.reach(), exchange)
      const again = ending.kind === 'not_taken' || (ending.kind === 'lost' && mayRepeat())
      if (!again || exchange.signal?.aborted || Date.now() > giveUpAt) return ending
      await pause(RETRY_MS)
    }
  }
}
