import { SECOND } from '../../../shared/time.ts'
import { systemClock } from '../base/clock.ts'
import { within } from '../base/pacing.ts'
import { closedFault, type Fault } from './fault.ts'
import { Inbox } from './inbox.ts'
import { answerTo, notification, type Draft } from './messages.ts'
import type { Outgoing, Reply, Transport } from './transport.ts'
import type { UpstreamOptions } from './types.ts'

/** A server that asks faster than it takes our answers gets no more of them. */
const MOST_POSTS = 64

export type OpenTransport = (inbox: Inbox) => Transport

/** JSON-RPC with one child or one MCP session, over any transport. */
export class Channel {
  readonly transport: Transport
  /** Nothing more can be sent, though requests under way may still be answered. */
  gone = false
  onGone: (() => void) | undefined
  onNotification: ((method: string) => void) | undefined
  readonly #options: UpstreamOptions
  readonly #inbox: Inbox
  readonly #posts = new Set<Promise<unknown>>()
  #lastId = 0
  #closing: Promise<void> | undefined

  constructor(open: OpenTransport, options: UpstreamOptions) {
    this.#options = options
    this.#inbox = new Inbox(options, {
      onRequest: (id, method) => {
        if (this.#posts.size < MOST_POSTS) void this.post(answerTo(id, method))
      },
      onNotification: (method) => this.onNotification?.(method),
      onGone: () => {
        if (this.gone) return
        this.gone = true
        this.onGone?.()
      },
    })
    this.transport = open(this.#inbox)
  }

  /** `onReply` is called once, and never before this returns. */
  send(draft: Draft, onReply: Outgoing['onReply'], onProgress?: Outgoing['onProgress']): Outgoing {
    const id = ++this.#lastId
    const request: Outgoing = {
      id,
      method: draft.method,
      body: draft.body(id),
      headers: draft.headers,
      sent: false,
      settled: false,
      status: undefined,
      abandon: undefined,
      onReply,
      onProgress,
    }
    this.#inbox.expect(request)
    if (this.#closing) queueMicrotask(() => this.#inbox.fail(request, closedFault()))
    else {
      this.#options.onWire?.('sent', request.body)
      this.transport.send(request)
    }
    return request
  }

  ask(draft: Draft): { request: Outgoing; reply: Promise<Reply> } {
    const { promise, resolve } = Promise.withResolvers<Reply>()
    return { request: this.send(draft, resolve), reply: promise }
  }

  async post(body: string): Promise<Fault | undefined> {
    if (this.#closing) return closedFault()
    this.#options.onWire?.('sent', body)
    const posting = this.transport.post(body)
    this.#posts.add(posting)
    const fault = await posting
    this.#posts.delete(posting)
    return fault
  }

  /** Gives up on a request without a word to the server. */
  drop(request: Outgoing): boolean {
    if (!this.#inbox.forget(request)) return false
    request.abandon?.()
    return true
  }

  /** Gives up on a request and tells the server so. */
  cancel(request: Outgoing, reason: string): void {
    if (!this.drop(request) || !request.sent) return
    // Only 2026-07-28 requests have headers of their own; over HTTP, closing their stream cancels.
    if (this.transport.kind === 'http' && request.headers.length > 0) return
    void this.post(notification('notifications/cancelled', { requestId: request.id, reason }))
  }

  close(): Promise<void> {
    this.#closing ??= this.#close()
    return this.#closing
  }

  async #close(): Promise<void> {
    this.gone = true
    this.#inbox.failAll(closedFault())
    // A cancellation should still reach the server. Real time: closing never waits on a Clock.
    if (this.#posts.size > 0) await within(systemClock, SECOND / 2, Promise.all(this.#posts))
    await this.transport.close()
  }
}
