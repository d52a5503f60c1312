import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import http, { type IncomingMessage, type ServerResponse } from 'node:http'
import https from 'node:https'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { createJournal } from './journal.ts'
import { createProtocol, errorReply, type Message, type ServerOptions } from './protocol.ts'
import { RpcError } from './tools.ts'

/** Returns true when it has taken the request over. `message` is undefined without a JSON body. */
type Intercept = (
  message: Message | undefined,
  req: IncomingMessage,
  res: ServerResponse,
) => boolean | undefined | Promise<boolean | undefined>

export interface HttpOptions extends ServerOptions {
  /** Default: JSON, unless a notification has to go first. */
  replies?: 'json' | 'sse'
  /** Issues `Mcp-Session-Id` before 2026-07-28, and demands it back. */
  sessions?: boolean
  /** Speaks the HTTP+SSE transport of 2024-11-05 in place of Streamable HTTP. */
  sseTransport?: boolean
  /** Answers 401 to any other bearer token. */
  token?: string
  tls?: https.ServerOptions
  /** Default: 127.0.0.1 and a free port. */
  host?: string
  port?: number
  intercept?: Intercept
}

interface ReceivedRequest {
  method: string | undefined
  url: string | undefined
  headers: http.IncomingHttpHeaders
  body: string
  message: Message | undefined
}

const MODERN_STATUS: Record<number, number> = { [-32601]: 404, [-32022]: 400 }

function parsed(body: string): Message | undefined {
  try {
    return JSON.parse(body) ?? undefined
  } catch {
    return undefined
  }
}

function sendEvent(res: ServerResponse, data: string, event = 'message') {
  if (!res.headersSent) res.writeHead(200, { 'content-type': 'text/event-stream' })
  res.write(`event: ${event}\ndata: ${data}\n\n`)
}

function sendJson(res: ServerResponse, status: number, json: string) {
  res.writeHead(status, { 'content-type': 'application/json' }).end(json)
}

function refuse(res: ServerResponse, status: number, message: string) {
  sendJson(res, status, errorReply(undefined, new RpcError(-32000, message)))
}

export async function startHttpServer(options: HttpOptions = {}) {
  const requests: ReceivedRequest[] = []
  const arrivals = createJournal<ReceivedRequest>()
  const sessions = new Set<string>()
  const streams = new Map<string, ServerResponse>()
  const protocol = createProtocol(options, (text) => {
    for (const stream of streams.values()) sendEvent(stream, text)
  })
  let { intercept, token } = options
  let unreadStatus: number | undefined

  function openStream(res: ServerResponse) {
    const id = randomUUID()
    streams.set(id, res)
    res.on('close', () => streams.delete(id))
    res.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
    if (options.sseTransport) sendEvent(res, `/messages/${id}`, 'endpoint')
  }

  async function answerOnStream(message: Message, body: string, id: string, res: ServerResponse) {
    const stream = streams.get(id)
    res.writeHead(stream ? 202 : 405).end()
    if (!stream) return
    const notify = (text: string) => sendEvent(stream, text)
    const reply = await protocol.answer(message, body, {
      scope: id,
      notify,
      exit: () => stream.destroy(),
    })
    if (reply) notify(reply.text)
  }

  async function answer(message: Message, body: string, session: string, res: ServerResponse) {
    const modern = protocol.isModern(message)
    const scope = modern ? randomUUID() : session
    if (modern) res.on('close', () => protocol.cancel(scope, message.id))
    const notify = (text: string) => sendEvent(res, text)
    const reply = await protocol.answer(message, body, { scope, notify, exit: () => res.destroy() })
    const status = (modern && MODERN_STATUS[reply?.code ?? 0]) || 200
    if (!reply) {
      if (!res.headersSent) res.writeHead(202)
      res.end()
    } else if (res.headersSent || (options.replies === 'sse' && status === 200)) {
      notify(reply.text)
      res.end()
    } else sendJson(res, status, reply.text)
  }

  /** Starts or looks up the request's MCP session; undefined when the request was refused. */
  function sessionOf(message: Message | undefined, req: IncomingMessage, res: ServerResponse) {
    if (!options.sessions || (message && protocol.isModern(message))) return ''
    if (message?.method === 'initialize') {
      const id = randomUUID()
      sessions.add(id)
      res.setHeader('mcp-session-id', id)
      return id
    }
    const id = req.headers['mcp-session-id']
    if (typeof id !== 'string') refuse(res, 400, 'No session id')
    else if (sessions.has(id)) return id
    else refuse(res, 404, 'Session not found')
    return undefined
  }

  async function serve(req: IncomingMessage, res: ServerResponse) {
    if (unreadStatus) return void res.writeHead(unreadStatus).end()
    const body = await readText(req).catch(() => undefined)
    if (body === undefined) return
    const { method, url, headers } = req
    const message = parsed(body)
    const request = { method, url, headers, body, message }
    requests.push(request)
    // A test that waits for this request resumes only after it has been dealt with.
    setImmediate(() => arrivals.add(request))
    if (await intercept?.(message, req, res)) return
    if (token !== undefined && headers.authorization !== `Bearer ${token}`) {
      res.writeHead(401, { 'www-authenticate': 'Bearer' }).end('Unauthorized')
      return
    }
    const session = sessionOf(message, req, res)
    if (session === undefined) return
    if (method === 'GET') openStream(res)
    else if (method === 'DELETE') res.writeHead(sessions.delete(session) ? 200 : 405).end()
    else if (!message) refuse(res, 400, 'Not JSON')
    else if (options.sseTransport) {
      await answerOnStream(message, body, url?.split('/').at(-1) ?? '', res)
    } else await answer(message, body, session, res)
  }

  const server = options.tls ? https.createServer(options.tls) : http.createServer()
  server.on('request', (req, res) => void serve(req, res))
  // An idle socket that the server closes could race with a client's next request.
  server.keepAliveTimeout = 0
  const host = options.host ?? '127.0.0.1'
  await once(server.listen(options.port ?? 0, host), 'listening')
  const { port } = server.address() as AddressInfo

  return {
    url: `http${options.tls ? 's' : ''}://${host.includes(':') ? `[${host}]` : host}:${port}/mcp`,
    port,
    /** Every HTTP request, intercepted or not. */
    requests,
    /** Every Call that ran. */
    calls: protocol.calls.entries,
    /** Resolves with the `count`th Call (default: the first) once it is running. */
    waitForCall: (count?: number) => protocol.calls.waitFor(count),
    /** Resolves with the `count`th request of a JSON-RPC method, or of `GET` or `DELETE`. */
    waitForRequest: (name: string, count?: number) =>
      arrivals.waitFor(count, ({ method, message }) => (message?.method ?? method) === name),
    /** Changes the list silently; `announceChange` tells the clients. */
    setTools: protocol.setTools,
    announceChange: protocol.announceChange,
    release: protocol.release,
    intercept: (next: Intercept | undefined) => void (intercept = next),
    setToken: (next: string | undefined) => void (token = next),
    /** From now on, answers with this status without reading the request's body. */
    refuseUnread: (status: number) => void (unreadStatus = status),
    /** As after a restart: known session ids get 404. */
    forgetSessions: () => sessions.clear(),
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve())
        server.closeAllConnections()
      }),
  }
}
