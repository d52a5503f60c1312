import { Readable } from 'node:stream'
import type { Dispatcher } from 'undici'
import { HEADER } from '../../../../mcp/headers.ts'
import { CONTRACTS, KIB } from '../../../../shared/limits.ts'
import { asFault, closedFault, quoted, type Fault } from '../fault.ts'
import type { Outgoing } from '../transport.ts'
import { type HttpStep, httpStep, type ResponseHeaders } from '../wire.ts'
import { type Body, skippedBody } from './bodies.ts'
import { BodyFeed, DECOMPRESSORS } from './body-feed.ts'
import type { Endpoint } from './endpoint.ts'
import { encodingFault, freshTokenFault, redirectFault, socketFault } from './faults.ts'

export type { ResponseHeaders }

export interface HttpRequest {
  method: 'GET' | 'POST' | 'DELETE'
  path: string
  /** Names and values in turn, beyond the Connection's own. */
  headers: readonly string[]
  /** The body, for a message that has no answer. */
  body?: string
  /** The JSON-RPC request that is the body. Its `sent` is kept true to the socket. */
  carries?: Outgoing
  /** We stop reading the response for want of memory, or go on. */
  onHold?: (held: boolean) => void
  onResponse(status: number, headers: ResponseHeaders): Body
  /** Called at most once, and never after `abort`. */
  onFault(fault: Fault): void
}

export function headerOf(headers: ResponseHeaders, name: string): string {
  const value = headers[name]
  return Array.isArray(value) ? value.join(', ') : (value ?? '')
}

const SHORT_BODY_BYTES = 16 * KIB
const LARGE_BODY_CHARACTERS = 256 * KIB

/** undici keeps a copy of a string until the response has ended, but lets go of a stream's bytes. */
function payloadOf(body: string | undefined): string | Readable | undefined {
  if (body === undefined || body.length < LARGE_BODY_CHARACTERS) return body
  // Ended before it is handed over, so that its length is known and sent.
  const stream = new Readable({ read: () => undefined })
  stream.push(body)
  stream.push(null)
  return stream
}

/** Thrown at undici to stop a request; nobody reads it, so one serves all. */
const ABORTED = closedFault()

/**
 * One HTTP request under the Connection's contract: credentials, cookies, redirects and
 * compression. It is repeated only after a response which proves that it was not acted on.
 */
export class HttpExchange implements Dispatcher.DispatchHandler {
  readonly #endpoint: Endpoint
  readonly #request: HttpRequest
  #path: string
  #token: string | undefined
  #step: HttpStep | undefined
  #controller: Dispatcher.DispatchController | undefined
  #feed: BodyFeed | undefined
  #redirects = 0
  #renewed = false
  #over = false

  constructor(endpoint: Endpoint, request: HttpRequest) {
    this.#endpoint = endpoint
    this.#request = request
    this.#path = request.path
    this.#start(endpoint.visitor.bearer?.token())
  }

  abort(): void {
    this.#over = true
    this.#feed?.abort()
    this.#controller?.abort(ABORTED)
  }

  fail(fault: Fault): void {
    if (this.#over) return
    this.abort()
    if (this.#step && this.#step.status === undefined) {
      this.#step.failure = fault.message
      this.#endpoint.inbox.log('status', '', undefined, this.#step)
    }
    this.#request.onFault(fault)
  }

  #start(token: string | undefined | Promise<string | undefined>): void {
    const { storing } = this.#endpoint.visitor.cookies
    if (typeof token !== 'object' && !storing) return this.#dispatch(token)
    Promise.all([token, storing]).then(
      ([ready]) => this.#dispatch(ready),
      (error: unknown) => this.fail(asFault(error)),
    )
  }

  #dispatch(token: string | undefined): void {
    if (this.#over) return
    const { visitor, pool, origin, terms, inbox } = this.#endpoint
    const { method, carries } = this.#request
    const text = carries ? carries.draft.body(carries.id) : this.#request.body
    const body = payloadOf(text)
    const headers = visitor.headers.concat(this.#request.headers)
    const cookie = terms.cookies && visitor.cookies.header(origin + this.#path)
    if (cookie) {
      headers.push('cookie', cookie)
      // They may have been set in an earlier MCP session.
      this.#logCookies(cookie.split('; '))
    }
    if (token) headers.push('authorization', `Bearer ${token}`)
    this.#token = token
    this.#step = httpStep(method, origin + this.#path, headers)
    inbox.log('sent', text ?? '', carries, this.#step)
    pool.dispatch({ method, path: this.#path, headers, body, idempotent: false }, this)
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.#over) return controller.abort(ABORTED)
    this.#controller = controller
    if (this.#request.carries) this.#request.carries.sent = true
  }

  onResponseStart(_: unknown, status: number, headers: ResponseHeaders): void {
    if (status < 200) return
    const { visitor, origin, terms } = this.#endpoint
    this.#logResponse(status, headers)
    const cookies = headers['set-cookie']
    if (cookies && terms.cookies) visitor.cookies.keep([cookies].flat(), origin + this.#path)
    if (status >= 300 && (this.#redirect(status, headers) || this.#renew(status, headers))) return

    const body = this.#request.onResponse(status, headers)
    const length = Number(headers['content-length'])
    const feed = new BodyFeed(body, length, this.#endpoint, this.#request.onHold)
    const encoding = headerOf(headers, 'content-encoding').toLowerCase()
    this.#feed = feed
    if (encoding !== '' && encoding !== 'identity') this.#decode(encoding, feed, status)
  }

  #logResponse(status: number, headers: ResponseHeaders): void {
    const { inbox } = this.#endpoint
    const step = this.#step
    if (!step) return
    step.status = status
    step.responseHeaders = headers
    inbox.log('status', '', undefined, step)
    const { [HEADER.session]: sessionId, 'set-cookie': cookies } = headers
    if (typeof sessionId === 'string') inbox.log('secret', sessionId)
    if (cookies) this.#logCookies([cookies].flat())
  }

  #logCookies(lines: readonly string[]): void {
    for (const line of lines)
      this.#endpoint.inbox.log('cookie', /="?([^;"]*)/.exec(line)?.[1] ?? '')
  }

  #decode(encoding: string, feed: BodyFeed, status: number): void {
    const { terms, options } = this.#endpoint
    const create = DECOMPRESSORS.get(encoding)
    if (create && terms.compression) feed.decompress(create, (fault) => this.fail(fault))
    else if (status >= 300) {
      // The status says more than the encoding of its error page does.
      feed.end()
      this.abort()
    } else this.fail(encodingFault(quoted(encoding, options.mask), create !== undefined))
  }

  /** Discards this response, and sends the request again with the token that `next` gives. */
  #repeat(headers: ResponseHeaders, next: () => string | undefined | Promise<string>): true {
    if (this.#request.carries) this.#request.carries.sent = false
    const again = (): void => {
      this.#feed = undefined
      this.#start(Promise.resolve().then(next))
    }
    // Some servers redirect every request, so a short body is read out to keep the socket.
    const length = Number(headers['content-length'])
    if (length <= SHORT_BODY_BYTES) {
      this.#feed = new BodyFeed(skippedBody(again), length, this.#endpoint)
      return true
    }
    this.#controller?.abort(ABORTED)
    this.#controller = undefined
    again()
    return true
  }

  #redirect(status: number, headers: ResponseHeaders): boolean {
    const { origin, terms } = this.#endpoint
    const location = status < 400 && headerOf(headers, 'location')
    const to = location && URL.parse(location, origin + this.#path)
    if (!to) return false
    const followable = (status === 307 || status === 308) && to.origin === origin
    if (followable && this.#redirects++ < terms.redirects) {
      this.#path = to.pathname + to.search
      return this.#repeat(headers, () => this.#token)
    }
    const limit = terms.redirects < CONTRACTS.extended.redirects ? 'strict' : 'too_many'
    this.fail(redirectFault(status, to, followable ? limit : 'other'))
    return true
  }

  #renew(status: number, headers: ResponseHeaders): boolean {
    const { bearer } = this.#endpoint.visitor
    const { carries } = this.#request
    if (!bearer || (status === 401 && carries?.draft.tentative && this.#token)) return false
    const challenge = headerOf(headers, 'www-authenticate')
    if (status !== 401 && !(status === 403 && challenge.includes('insufficient_scope')))
      return false
    if (this.#renewed && status === 401) {
      if (carries) carries.sent = false
      this.fail(freshTokenFault())
      return true
    }
    this.#renewed = true
    if (carries) carries.renewedToken = true
    return this.#repeat(headers, () => bearer.renew(this.#token, status, challenge))
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (!this.#over) this.#feed?.push(chunk, controller)
  }

  onResponseEnd(): void {
    this.#controller = undefined
    if (!this.#over) this.#feed?.end()
  }

  onResponseError(_: unknown, error: Error): void {
    // undici may report an error from within `dispatch`, before the caller holds this exchange.
    if (error !== ABORTED) queueMicrotask(() => this.fail(socketFault(error)))
  }
}
