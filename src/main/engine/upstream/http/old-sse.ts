import { SECOND } from '../../../../shared/time.ts'
import type { Cancel } from '../../base/clock.ts'
import { closedFault, protocolFault, type Fault } from '../fault.ts'
import type { Inbox } from '../inbox.ts'
import type { Outgoing, Transport } from '../transport.ts'
import type { Endpoint } from './endpoint.ts'
import { lostFault } from './faults.ts'
import { deliver, openStream, POST_HEADERS, postMessage } from './requests.ts'

/** A server of this transport names its endpoint first thing; any other stream is not one. */
const ENDPOINT_MS = 5 * SECOND

/** This transport names its session somewhere in the URL to post to: in what looks like an id. */
function sessionPartsOf(url: URL, streamPath: string): string[] {
  const parts = [...url.pathname.split('/'), ...url.searchParams.values()]
  return parts.filter((part) => /\d/.test(part) && !streamPath.includes(part))
}

/** The HTTP+SSE transport of 2024-11-05: one stream for all answers, and a URL to post to. */
export class OldSseTransport implements Transport {
  readonly kind = 'sse'
  readonly #endpoint: Endpoint
  readonly #inbox: Inbox
  /** Where to post, or undefined if the stream ended before it said. */
  readonly #path = Promise.withResolvers<string | undefined>()
  readonly #cancelTimer: Cancel
  #named = false
  #fault: Fault | undefined

  /** `otherwise` is what to report if the server turns out not to speak this transport either. */
  constructor(endpoint: Endpoint, otherwise: Fault) {
    const { inbox } = endpoint
    this.#endpoint = endpoint
    this.#inbox = inbox
    this.#cancelTimer = endpoint.options.clock.deadline(ENDPOINT_MS, () => this.#end(otherwise))
    openStream(endpoint, {
      headers: [],
      bookmark: {},
      onHold: (held) => inbox.holdAll(held),
      onEvent: (data, type) => {
        if (type === 'endpoint') this.#onEndpoint(data)
        else if (type === 'message') inbox.receive(data)
      },
      onEnd: (fault) => {
        if (!this.#named) this.#end(fault?.failure.stage === 'auth' ? fault : otherwise)
        else this.#end(fault ?? lostFault('The event stream ended'))
      },
    })
  }

  #onEndpoint(text: string): void {
    const { origin, path } = this.#endpoint
    const url = URL.parse(text, origin + path)
    this.#named = true
    this.#cancelTimer()
    for (const part of url ? sessionPartsOf(url, path) : []) this.#inbox.log('secret', part)
    if (url?.origin === origin) return this.#path.resolve(url.pathname + url.search)
    this.#end(
      protocolFault(
        `The server asks for messages to be posted to another origin (${url?.origin ?? 'no URL'}).`,
        'Use the host and port that the server calls itself by, or fix its public address.',
      ),
    )
  }

  #end(fault: Fault): void {
    this.#fault ??= fault
    this.#cancelTimer()
    this.#path.resolve(undefined)
    this.#inbox.listener.onGone()
    this.#inbox.failAll(this.#fault)
  }

  async #send(request: Outgoing): Promise<void> {
    const path = await this.#path.promise
    if (request.settled) return
    if (path === undefined || this.#fault) {
      return this.#inbox.fail(request, this.#fault ?? closedFault())
    }
    const { exchange, outcome } = deliver(this.#endpoint, {
      method: 'POST',
      path,
      headers: POST_HEADERS,
      carries: request,
    })
    request.abandon = () => exchange.abort()
    const fault = await outcome
    if (!fault) return
    this.#inbox.fail(request, fault)
    if (fault.status === 404) this.#inbox.listener.onGone()
  }

  send(request: Outgoing): void {
    void this.#send(request)
  }

  async post(body: string): Promise<Fault | undefined> {
    const path = await this.#path.promise
    if (path === undefined) return this.#fault
    return postMessage(this.#endpoint, { path, headers: POST_HEADERS, body })
  }

  close(): Promise<void> {
    this.#end(closedFault())
    return this.#endpoint.close()
  }
}
