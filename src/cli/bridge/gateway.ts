import { Agent, type IncomingMessage, request } from 'node:http'
import { createParser } from 'eventsource-parser'
import { SECOND } from '../../shared/time.ts'
import type { EngineLink } from './engine-link.ts'

/** Idle sockets are closed from this side, so that no Call is written to one that is closing. */
const IDLE_SOCKET_MS = 2 * SECOND

export interface Exchange {
  method: 'POST' | 'GET' | 'DELETE'
  headers: Record<string, string>
  body?: string
  signal?: AbortSignal
  /** The headers of a successful response have come. */
  onOpen?(response: IncomingMessage): void
  onMessage?(text: string): void
}

export type Ending =
  /** No engine took it, so nothing ran. */
  | { kind: 'not_taken' }
  /** It may have been received. */
  | { kind: 'lost' }
  | { kind: 'done' }
  | { kind: 'refused'; status: number; body: string }

function readResponse(response: IncomingMessage, exchange: Exchange): Promise<Ending> {
  const status = response.statusCode ?? 0
  const ok = status < 300
  if (ok) exchange.onOpen?.(response)
  const events =
    ok && response.headers['content-type']?.startsWith('text/event-stream')
      ? createParser({ onEvent: ({ data }) => data && exchange.onMessage?.(data) })
      : undefined
  let body = ''
  response.setEncoding('utf8').on('data', (text: string) => {
    if (events) events.feed(text)
    else body += text
  })
  return new Promise((resolve) => {
    response.on('error', () => resolve({ kind: 'lost' }))
    response.on('end', () => {
      if (ok && body !== '') exchange.onMessage?.(body)
      // An engine that is stopping turns requests away before it admits them.
      if (status === 503) resolve({ kind: 'not_taken' })
      else resolve(ok ? { kind: 'done' } : { kind: 'refused', status, body })
    })
  })
}

/** HTTP to `/mcp`, as one Agent. */
export class Gateway {
  readonly link: EngineLink
  readonly #headers: Record<string, string>
  readonly #agent = new Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS })

  constructor(link: EngineLink, token: string) {
    this.link = link
    this.#headers = {
      authorization: `Bearer ${token}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    }
  }

  /** Sends once, and never rejects. */
  async send(url: string, exchange: Exchange): Promise<Ending> {
    const { method, signal, body } = exchange
    const headers = { ...this.#headers, ...exchange.headers }
    const ending = await new Promise<Ending>((resolve) => {
      let connected = false
      request(`${url}/mcp`, { method, headers, signal, agent: this.#agent }, (response) =>
        resolve(readResponse(response, exchange)),
      )
        .on('socket', (socket) => {
          connected = !socket.connecting
          if (connected) return
          socket.once('connect', () => (connected = true)).once('close', () => this.link.forget())
        })
        .on('error', () => resolve({ kind: connected ? 'lost' : 'not_taken' }))
        .end(body)
    })
    if (ending.kind === 'lost' || ending.kind === 'not_taken') this.link.forget()
    return ending
  }
}
