import { KIB } from '../../../../shared/limits.ts'
import { MINUTE, SECOND } from '../../../../shared/time.ts'
import type { Cancel } from '../../base/clock.ts'
import { oversizeFault, protocolFault, type Fault } from '../fault.ts'
import type { Inbox } from '../inbox.ts'
import type { Outgoing } from '../transport.ts'
import { eventBody, wholeBody, type Body, type Bookmark } from './bodies.ts'
import type { Endpoint } from './endpoint.ts'
import { Exchange, headerOf, type HttpRequest, type ResponseHeaders } from './exchange.ts'
import { lostFault } from './faults.ts'
import { isEventStream, openStream, refusal } from './requests.ts'

const ERROR_PAGE_BYTES = 256 * KIB
/** How long a stream may stay open after its answer. Ending it sooner would cost the socket. */
const LINGER_MS = SECOND
/** Resumptions in a row that may bring no new event. */
const MOST_IDLE_RESUMPTIONS = 2

/** What a request needs of its Streamable HTTP transport. */
export interface Link {
  endpoint: Endpoint
  inbox: Inbox
  postHeaders: readonly string[]
  /** Empty until an `initialize` handshake has ended. */
  sessionHeaders: readonly string[]
  sessionId: string | undefined
  offeredSessionId: string | undefined
}

/** Posts one request, and reads its answer from JSON or a stream of events. */
export class Answer implements HttpRequest {
  readonly method = 'POST'
  readonly path: string
  readonly headers: readonly string[]
  readonly body: string
  readonly trace: Outgoing
  readonly #link: Link
  readonly #bookmark: Bookmark = {}
  #exchange: Exchange
  #cancelTimer: Cancel | undefined
  /** What was wrong with the last message that was not the answer. */
  #complaint: Fault | undefined
  #resumedFrom: string | undefined
  #idleResumptions = 0

  constructor(link: Link, request: Outgoing) {
    this.#link = link
    this.path = link.endpoint.path
    this.headers = link.postHeaders.concat(request.headers)
    this.body = request.body
    this.trace = request
    this.#exchange = new Exchange(link.endpoint, this)
  }

  abandon(): void {
    this.#cancelTimer?.()
    this.#exchange.abort()
  }

  #fail(fault: Fault): void {
    this.abandon()
    this.#link.inbox.fail(this.trace, fault)
  }

  onFault(fault: Fault): void {
    if (fault.ending === 'connection_lost') this.#onStreamEnd(fault)
    else this.#fail(fault)
  }

  onResponse(status: number, headers: ResponseHeaders): Body {
    const link = this.#link
    const request = this.trace
    request.status = status
    if (status >= 300) return this.#errorPage(status, headers)
    if (request.method === 'initialize') {
      link.offeredSessionId = headerOf(headers, 'mcp-session-id') || undefined
    }
    const limit = link.endpoint.terms.responseBytes
    const onFault = (fault: Fault): void => this.#fail(fault)
    if (status !== 202 && isEventStream(headers)) {
      return eventBody({
        bookmark: this.#bookmark,
        limit,
        lasting: request.method === 'subscriptions/listen',
        onEvent: (data, type) => this.#onEvent(data, type),
        onEnd: () => this.#onStreamEnd(undefined),
        onFault,
      })
    }
    if (Number(headers['content-length']) > limit) onFault(oversizeFault(limit))
    return wholeBody(limit, (text) => this.#onWhole(status, headers, text), onFault)
  }

  #onWhole(status: number, headers: ResponseHeaders, text: string): void {
    const complaint = text ? this.#link.inbox.receive(text, this.trace) : undefined
    if (this.trace.settled) return
    if (/html/i.test(headerOf(headers, 'content-type'))) {
      const nextStep = 'Use the URL of the server’s MCP endpoint; it often ends in /mcp.'
      this.#fail(protocolFault('The server sent a web page, not an MCP answer.', nextStep))
    } else
      this.#fail((status !== 202 && complaint) || refusal(this.#link.endpoint, status, headers, ''))
  }

  #errorPage(status: number, headers: ResponseHeaders): Body {
    const { inbox, endpoint, sessionId } = this.#link
    const request = this.trace
    const onText = (text: string): void => {
      const unknownSession = sessionId !== undefined && status === 404
      // Many servers answer a lost session with 400. That proves less, so only the next Call gains.
      const doubted = sessionId !== undefined && status === 400 && /session/i.test(text)
      if (unknownSession) request.sent = false
      if (unknownSession || doubted) inbox.listener.onGone()
      // An answer to this very request outranks the status; a challenge says more than either.
      const challenged = status === 401 && request.method !== 'tools/call'
      if (text.startsWith('{') && !unknownSession && !challenged) inbox.receive(text, request)
      else if (text) endpoint.options.onWire?.('received', text)
      this.#fail(refusal(endpoint, status, headers, text))
    }
    endpoint.options.onWire?.('note', `HTTP ${status}`)
    return wholeBody(ERROR_PAGE_BYTES, onText, () => onText(''))
  }

  #onEvent(data: string, type: string): void {
    if (type !== 'message') return
    const { inbox, endpoint } = this.#link
    this.#complaint = inbox.receive(data, this.trace) ?? this.#complaint
    if (!this.trace.settled) return
    this.#cancelTimer ??= endpoint.options.clock.after(LINGER_MS, () => this.#exchange.abort())
  }

  #onStreamEnd(fault: Fault | undefined): void {
    if (this.trace.settled) return this.#cancelTimer?.()
    const { lastEventId, retryMs = 0 } = this.#bookmark
    this.#idleResumptions = lastEventId === this.#resumedFrom ? this.#idleResumptions + 1 : 0
    const resumable = lastEventId !== undefined && this.#link.sessionHeaders.length > 0
    if (!resumable || this.#complaint || this.#idleResumptions > MOST_IDLE_RESUMPTIONS) {
      return this.#fail(this.#complaint ?? fault ?? lostFault('The response stream ended'))
    }
    this.#resumedFrom = lastEventId
    if (retryMs === 0) return this.#resume()
    const { clock } = this.#link.endpoint.options
    this.#cancelTimer = clock.after(Math.min(retryMs, MINUTE), () => this.#resume())
  }

  /** Asks for the rest of the stream. The request itself is not sent again. */
  #resume(): void {
    let opened = false
    this.#cancelTimer = undefined
    this.#exchange = openStream(this.#link.endpoint, {
      headers: this.#link.sessionHeaders,
      bookmark: this.#bookmark,
      onOpen: () => (opened = true),
      onEvent: (data, type) => this.#onEvent(data, type),
      onEnd: (fault) => {
        // Whatever is wrong with this GET says nothing about whether the request ran.
        if (!opened) this.#fail(lostFault('The response stream ended, and could not be resumed,'))
        else if (fault) this.onFault(fault)
        else this.#onStreamEnd(undefined)
      },
    })
  }
}
