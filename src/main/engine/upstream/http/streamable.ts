import { HEADER } from '../../../../mcp/headers.ts'
import { SECOND } from '../../../../shared/time.ts'
import { systemClock, type Cancel } from '../../base/clock.ts'
import { within } from '../../base/pacing.ts'
import { type Fault, isTemporary } from '../fault.ts'
import { keepOpen } from '../reconnect.ts'
import type { Outgoing, Transport } from '../transport.ts'
import type { Bookmark } from './bodies.ts'
import type { Endpoint } from './endpoint.ts'
import { type Link, PostedRequest } from './posted-request.ts'
import { deliver, openStream, POST_HEADERS, postMessage } from './requests.ts'

/** How long, in real time, closing waits for the server to end its MCP session. */
const FAREWELL_MS = SECOND / 2

/** Streamable HTTP, in both eras. */
export class StreamableTransport implements Transport, Link {
  readonly kind = 'http'
  readonly endpoint: Endpoint
  postHeaders: readonly string[] = POST_HEADERS
  sessionHeaders: readonly string[] = []
  sessionId: string | undefined
  offeredSessionId: string | undefined
  #stopListening: Cancel | undefined

  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint
  }

  agree(revision: string): void {
    this.sessionId = this.offeredSessionId
    const session = this.sessionId === undefined ? [] : [HEADER.session, this.sessionId]
    this.sessionHeaders = [HEADER.revision, revision, ...session]
    this.postHeaders = [...POST_HEADERS, ...this.sessionHeaders]
  }

  send(request: Outgoing): void {
    const posted = new PostedRequest(this, request)
    request.abandon = () => posted.abandon()
  }

  post(body: string, own: readonly string[]): Promise<Fault | undefined> {
    const { endpoint, postHeaders } = this
    return postMessage(endpoint, { path: endpoint.path, headers: postHeaders.concat(own), body })
  }

  listen(): void {
    const { endpoint } = this
    const { inbox } = endpoint
    const bookmark: Bookmark = {}
    let everOpened = false
    this.#stopListening = keepOpen(endpoint.options.clock, (again) => {
      openStream(endpoint, {
        headers: this.sessionHeaders,
        bookmark,
        onOpen: () => (everOpened = true),
        onEvent: (data, type) => type === 'message' && inbox.receive(data),
        onEnd: (fault) => {
          const status = fault?.status ?? 0
          if (everOpened && this.sessionId !== undefined && (status === 404 || status === 400)) {
            // The server has restarted, perhaps with other Tools.
            inbox.listener.onGone()
            endpoint.options.onStale?.()
          } else if (everOpened || fault?.reason !== 'refused' || isTemporary(status))
            again(bookmark.retryMs)
        },
      })
    })
  }

  async close(): Promise<void> {
    const { endpoint, sessionHeaders: headers } = this
    this.#stopListening?.()
    if (this.sessionId !== undefined) {
      const { outcome } = deliver(endpoint, { method: 'DELETE', path: endpoint.path, headers })
      await within(systemClock, FAREWELL_MS, outcome)
    }
    await endpoint.close()
  }
}
