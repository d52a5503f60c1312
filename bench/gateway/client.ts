import { createParser } from 'eventsource-parser'
import { Pool } from 'undici'

export interface Endpoint {
  url: string
  token?: string
  /** The certificate to trust, in PEM. */
  ca?: string
  modern?: boolean
  /** The HTTP+SSE transport of 2024-11-05, where answers come back on one stream. */
  oldTransport?: boolean
}

interface Message {
  id?: number
  result?: { content?: { text: string }[]; tools?: unknown[] }
}

export interface BenchClient {
  request(
    method: string,
    params: { name?: string; arguments?: object; _meta?: object },
  ): Promise<Message>
}

const MODERN = '2026-07-28'
export const CLIENT_INFO = { name: 'bench', version: '1' }
const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': MODERN,
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
  'io.modelcontextprotocol/clientCapabilities': {},
}

type Headers = Record<string, string | string[] | undefined>

/** A keep-alive MCP client that does the same small amount of work whichever gateway it talks to. */
export async function connectClient(
  stack: AsyncDisposableStack,
  endpoint: Endpoint,
): Promise<BenchClient> {
  const url = new URL(endpoint.url)
  const pool = stack.adopt(
    new Pool(url.origin, { bodyTimeout: 0, connect: { ca: endpoint.ca } }),
    (open) => open.destroy(),
  )
  const headers = [
    'content-type',
    'application/json',
    'accept',
    'application/json, text/event-stream',
  ]
  if (endpoint.token) headers.push('authorization', `Bearer ${endpoint.token}`)
  const waiting: Record<number, (message: Message) => void> = {}
  let path = url.pathname
  let lastId = 0

  function post(message: object, own: string[] = []): Promise<{ text: string; headers: Headers }> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = []
      let received: Headers = {}
      pool.dispatch(
        {
          method: 'POST',
          path,
          headers: headers.concat(own),
          body: JSON.stringify({ jsonrpc: '2.0', ...message }),
        },
        {
          onRequestStart() {},
          onResponseStart(_controller, status, all) {
            received = all
            if (status >= 400) reject(new Error(`${endpoint.url} answered ${status}`))
          },
          onResponseData: (_controller, chunk) => void chunks.push(chunk),
          onResponseEnd: () =>
            resolve({ text: Buffer.concat(chunks).toString(), headers: received }),
          onResponseError: (_controller, error) => reject(error),
        },
      )
    })
  }

  async function request(
    method: string,
    params: { name?: string; _meta?: object },
  ): Promise<Message> {
    const id = ++lastId
    if (endpoint.oldTransport) {
      const answer = new Promise<Message>((resolve) => (waiting[id] = resolve))
      await post({ id, method, params })
      return answer.finally(() => delete waiting[id])
    }
    const reply = endpoint.modern
      ? await post(
          { id, method, params: { ...params, _meta: { ...params._meta, ...MODERN_META } } },
          [
            'mcp-protocol-version',
            MODERN,
            'mcp-method',
            method,
            ...(params.name ? ['mcp-name', params.name] : []),
          ],
        )
      : await post({ id, method, params })
    const session = reply.headers['mcp-session-id']
    if (method === 'initialize' && session) headers.push('mcp-session-id', String(session))
    const { text } = reply
    return JSON.parse(
      text.startsWith('{') ? text : text.slice(text.lastIndexOf('data: {') + 6),
    ) as Message
  }

  if (endpoint.oldTransport) {
    const { body, statusCode } = await pool.request({
      method: 'GET',
      path,
      headers: { accept: 'text/event-stream' },
    })
    if (statusCode !== 200) throw new Error(`${endpoint.url} answered ${statusCode}`)
    path = await new Promise<string>((resolve) => {
      const parser = createParser({
        onEvent({ event, data }) {
          if (event === 'endpoint') return resolve(data)
          const message = JSON.parse(data) as Message
          waiting[message.id ?? 0]?.(message)
        },
      })
      body.on('data', (chunk: Buffer) => parser.feed(chunk.toString())).on('error', () => {})
    })
  }
  if (!endpoint.modern) {
    const hello = {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: CLIENT_INFO,
      _meta: undefined,
    }
    await request('initialize', hello)
    headers.push('mcp-protocol-version', '2025-06-18')
    await post({ method: 'notifications/initialized' })
  }
  return { request }
}
