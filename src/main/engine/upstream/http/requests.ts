import { ANSWER_TYPES, EVENT_STREAM_TYPE, HEADER, JSON_TYPE } from '../../../../mcp/headers.ts'
import { KIB } from '../../../../shared/limits.ts'
import { SECOND } from '../../../../shared/time.ts'
import { quoted, timeoutFault, type Fault } from '../fault.ts'
import { eventBody, skippedBody, WholeBody, type Bookmark } from './bodies.ts'
import type { Endpoint } from './endpoint.ts'
import { HttpExchange, headerOf, type HttpRequest, type ResponseHeaders } from './exchange.ts'
import { statusFault } from './faults.ts'

export const POST_HEADERS = ['content-type', JSON_TYPE, 'accept', ANSWER_TYPES]

const ACKNOWLEDGE_MS = 10 * SECOND
const UNREAD_BYTES = 64 * KIB

export function isEventStream(headers: ResponseHeaders): boolean {
  return headerOf(headers, 'content-type').toLowerCase().startsWith(EVENT_STREAM_TYPE)
}

/** The fault of a response that holds no answer. A web page's markup would explain nothing. */
export function refusal(
  { options }: Endpoint,
  status: number,
  headers: ResponseHeaders,
  text: string,
): Fault {
  const said = text.trimStart().startsWith('<') ? '' : quoted(text, options.mask)
  return statusFault(status, said, headerOf(headers, 'www-authenticate'))
}

/** Makes a request whose response matters only for its status. Never rejects. */
export function deliver(
  endpoint: Endpoint,
  request: Omit<HttpRequest, 'onResponse' | 'onFault'>,
): { exchange: HttpExchange; outcome: Promise<Fault | undefined> } {
  const { promise, resolve } = Promise.withResolvers<Fault | undefined>()
  const exchange: HttpExchange = new HttpExchange(endpoint, {
    ...request,
    onFault: resolve,
    onResponse(status, headers) {
      const end = (text: string): void =>
        resolve(status < 300 ? undefined : refusal(endpoint, status, headers, text))
      const leave = (): void => {
        end('')
        exchange.abort()
      }
      if (isEventStream(headers)) leave()
      return new WholeBody(UNREAD_BYTES, end, leave)
    },
  })
  return { exchange, outcome: promise }
}

/** Posts a notification or an answer, which a server should acknowledge at once. */
export async function postMessage(
  endpoint: Endpoint,
  request: Pick<HttpRequest, 'path' | 'headers' | 'body'>,
): Promise<Fault | undefined> {
  const { exchange, outcome } = deliver(endpoint, { method: 'POST', ...request })
  const cancelTimer = endpoint.options.clock.deadline(ACKNOWLEDGE_MS, () =>
    exchange.fail(timeoutFault('The server did not take a message', ACKNOWLEDGE_MS)),
  )
  const fault = await outcome
  cancelTimer()
  return fault
}

export interface StreamListener {
  headers: readonly string[]
  bookmark: Bookmark
  onOpen?(): void
  onHold?: HttpRequest['onHold']
  onEvent(data: string, type: string): void
  /** Called once. A fault with a status means that the server would not open the stream. */
  onEnd(fault: Fault | undefined): void
}

/** Opens a stream of events with GET, from the bookmark if it has an id. */
export function openStream(endpoint: Endpoint, listener: StreamListener): HttpExchange {
  const { bookmark } = listener
  const from = bookmark.lastEventId === undefined ? [] : [HEADER.lastEventId, bookmark.lastEventId]
  const exchange: HttpExchange = new HttpExchange(endpoint, {
    method: 'GET',
    path: endpoint.path,
    headers: ['accept', EVENT_STREAM_TYPE, ...listener.headers, ...from],
    onHold: listener.onHold,
    onFault: (fault) => listener.onEnd(fault),
    onResponse(status, headers) {
      if (status >= 300 || !isEventStream(headers)) {
        exchange.fail(refusal(endpoint, status < 300 ? 405 : status, headers, ''))
        return skippedBody()
      }
      listener.onOpen?.()
      return eventBody({
        bookmark,
        limit: endpoint.terms.responseBytes,
        lasting: true,
        onEvent: (data, type) => listener.onEvent(data, type),
        onEnd: () => listener.onEnd(undefined),
        onFault: (fault) => exchange.fail(fault),
      })
    },
  })
  return exchange
}
