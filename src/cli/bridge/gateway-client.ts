import { Agent, type IncomingMessage, request } from 'node:http'
import { createParser } from 'eventsource-parser'
import { ANSWER_TYPES, EVENT_STREAM_TYPE, JSON_TYPE } from '../../mcp/headers.ts'
import { SECOND } from '../../shared/time.ts'
import type { ClientOutput } from './client-output.ts'
import type { EngineLink } from './engine-link.ts'

/** Idle sockets are closed from this side, so that no Call is written to one that is closing. */
const IDLE_SOCKET_MS = 2 * SECOND

/** One HTTP request to the gateway, and its response. */
export interface Trip {
  method: 'POST' | 'GET' | 'DELETE'
  headers: Record<string, string>
  body?: string
  signal?: AbortSignal
  /** The headers of a successful response have come. */
  onOpen?(response: IncomingMessage): void
  onMessage?(text: string): void
}

export type TripEnd =
  /** No engine took it, so nothing ran. */
  | { kind: 'not_taken' }
  /** It may have been received. */
  | { kind: 'lost' }
  | { kind: 'done' }
  | { kind: 'refused'; status: number; body: string }

function readResponse(
  response: IncomingMessage,
  trip: Trip,
  output: ClientOutput,
): Promise<TripEnd> {
  const status = response.statusCode ?? 0
  const ok = status < 300
  if (ok) trip.onOpen?.(response)
  const events =
    ok && response.headers['content-type']?.startsWith(EVENT_STREAM_TYPE)
      ? createParser({ onEvent: ({ data }) => data && trip.onMessage?.(data) })
      : undefined
  let body = ''
  response.setEncoding('utf8').on('data', (text: string) => {
    if (events) events.feed(text)
    else body += text
    output.pace(response)
  })
  return new Promise((resolve) => {
    response.on('error', () => resolve({ kind: 'lost' }))
    response.on('end', () => {
      if (ok && body !== '') trip.onMessage?.(body)
      // An engine that is stopping turns requests away before it admits them.
      if (status === 503) resolve({ kind: 'not_taken' })
      else resolve(ok ? { kind: 'done' } : { kind: 'refused', status, body })
    })
  })
}

/** HTTP to `/mcp`, as one Agent. */
export class GatewayClient {
  readonly link: EngineLink
  readonly #output: ClientOutput
  readonly #headers: Record<string, string>
  readonly #agent = new Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS })

  constructor(link: EngineLink, token: string, output: ClientOutput) {
    this.link = link
    this.#output = output
    this.#headers = {
      authorization: `Bearer ${token}`,
      accept: ANSWER_TYPES,
      'content-type': JSON_TYPE,
    }
  }

  /** Sends once, and never rejects. */
  async send(url: string, trip: Trip): Promise<TripEnd> {
    const { method, signal, body } = trip
    const headers = { ...this.#headers, ...trip.headers }
    const end = await new Promise<TripEnd>((resolve) => {
      let connected = false
      request(`${url}/mcp`, { method, headers, signal, agent: this.#agent }, (response) =>
        resolve(readResponse(response, trip, this.#output)),
      )
        .on('socket', (socket) => {
          connected = !socket.connecting
          if (connected) return
          socket.once('connect', () => (connected = true)).once('close', () => this.link.forget())
        })
        .on('error', () => resolve({ kind: connected ? 'lost' : 'not_taken' }))
        .end(body)
    })
    if (end.kind === 'lost' || end.kind === 'not_taken') this.link.forget()
    return end
  }
}
