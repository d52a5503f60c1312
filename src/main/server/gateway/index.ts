import type { IncomingMessage, ServerResponse } from 'node:http'
import { isJsonObject } from '../../../mcp/json.ts'
import { MODERN_REVISION } from '../../../shared/limits.ts'
import { SECOND } from '../../../shared/time.ts'
import type { Clock } from '../../engine/base/clock.ts'
import type { Events } from '../../engine/base/events.ts'
import type { Log } from '../../engine/base/log.ts'
import type { AgentRecord } from '../../engine/tenant/agents/rows.ts'
import { AgentEndpoint, type EndpointDeps } from './agent-endpoint.ts'
import { type Body, readBody } from './body.ts'
import { directRequest } from './direct.ts'
import { refuse, SERVER_ERROR } from './reply.ts'
import { Sessions } from './sessions.ts'

interface GatewayDeps extends EndpointDeps {
  clock: Clock
  events: Events
  log: Log
}

const KEEP_ALIVE_MS = 15 * SECOND
const JSON_TYPE = /^application\/json\s*(?:;|$)/i

export interface Gateway {
  handle(req: IncomingMessage, res: ServerResponse): void
  close(): Promise<void>
}

function refuseToken(res: ServerResponse): void {
  const message = 'This needs an Agent token from Toolwatch, sent as "Authorization: Bearer TOKEN".'
  refuse(res, 401, SERVER_ERROR, message, { 'www-authenticate': 'Bearer realm="toolwatch"' })
}

/**
 * The MCP server at `/mcp`. The port has already checked `Host` and `Origin`. `deps` is asked at
 * each use, because a restore replaces the services.
 */
export function createGateway(deps: () => GatewayDeps): Gateway {
  const sessions = new Sessions()
  const endpoints = new Map<AgentRecord, AgentEndpoint>()
  /** Saves hashing the same token for every request of a connection. */
  const onSocket = new WeakMap<object, { authorization: string; endpoint: AgentEndpoint }>()

  function review(): void {
    for (const [agent, endpoint] of endpoints) {
      if (!endpoint.isRevoked) continue
      endpoints.delete(agent)
      void endpoint.revoke()
    }
  }

  function endpointOf(req: IncomingMessage): AgentEndpoint | undefined {
    const { authorization = '' } = req.headers
    const known = onSocket.get(req.socket)
    if (known?.authorization === authorization && !known.endpoint.isRevoked) return known.endpoint
    const isBearer = authorization.slice(0, 7).toLowerCase() === 'bearer '
    const agent = isBearer ? deps().agents.byToken(authorization.slice(7).trim()) : undefined
    if (!agent) return undefined
    if (endpoints.get(agent)?.isRevoked) review()
    let endpoint = endpoints.get(agent)
    if (!endpoint) endpoints.set(agent, (endpoint = new AgentEndpoint(deps, agent)))
    onSocket.set(req.socket, { authorization, endpoint })
    return endpoint
  }

  /** 503 promises that nothing was admitted, so that a client may safely ask again. */
  function refuseIfStopping(res: ServerResponse): boolean {
    if (deps().calls.accepting) return false
    refuse(res, 503, SERVER_ERROR, 'Toolwatch is stopping. Nothing was sent.', {
      'retry-after': '1',
      connection: 'close',
    })
    return true
  }

  function fail(res: ServerResponse, error: unknown): void {
    deps().log.error({ err: error }, 'The gateway could not answer a request')
    if (res.headersSent) res.destroy()
    else refuse(res, 500, SERVER_ERROR, 'Toolwatch could not answer. Its log has the cause.')
  }

  /** A throw in a socket's handler would end the process, and every running Call with it. */
  function guarded(res: ServerResponse, answer: () => void): void {
    try {
      answer()
    } catch (error) {
      fail(res, error)
    }
  }

  function post(
    endpoint: AgentEndpoint,
    req: IncomingMessage,
    res: ServerResponse,
    body: Body,
    session: string | undefined,
  ): void {
    if (endpoint.isRevoked) return refuseToken(res)
    const method = isJsonObject(body.value) ? body.value.method : undefined
    if (method !== 'notifications/cancelled' && refuseIfStopping(res)) return
    const direct = directRequest(req.headers, body.value)
    if (direct?.method === 'tools/call') return endpoint.call(req, res, direct, body, session)
    if (method === 'initialize') res.setHeader('mcp-session-id', sessions.issue(endpoint.agent.id))
    const answering = direct
      ? endpoint.list(res, direct, body)
      : endpoint.viaSdk(req, res, body, session)
    answering.catch((error: unknown) => fail(res, error))
  }

  function handle(req: IncomingMessage, res: ServerResponse): void {
    if (!deps().db.open) return void refuseIfStopping(res)
    const endpoint = endpointOf(req)
    if (!endpoint) {
      deps().agents.refuseToken()
      return refuseToken(res)
    }
    deps().agents.seen(endpoint.agent, deps().clock.now())

    const modern = req.headers['mcp-protocol-version'] === MODERN_REVISION
    const session = modern ? undefined : req.headers['mcp-session-id']?.toString()
    if (session !== undefined && !sessions.isOpen(endpoint.agent.id, session)) {
      return refuse(
        res,
        404,
        SERVER_ERROR,
        'This MCP session is unknown or has ended. Initialize again.',
      )
    }
    if (req.method === 'POST' && JSON_TYPE.test(req.headers['content-type'] ?? '')) {
      readBody(req, res, (body) => guarded(res, () => post(endpoint, req, res, body, session)))
    } else if (req.method === 'POST') {
      refuse(res, 415, SERVER_ERROR, 'Content-Type must be application/json.')
    } else if (req.method === 'GET' && !modern) {
      if (refuseIfStopping(res)) return
      endpoint.openStream(res, session, session !== undefined && sessions.hasReturned(session))
    } else if (req.method === 'DELETE' && session !== undefined) {
      sessions.end(session)
      endpoint.endSession(session)
      res.end()
    } else refuse(res, 405, SERVER_ERROR, 'Method not allowed.', { allow: 'GET, POST, DELETE' })
  }

  const unsubscribe = deps().events.subscribe((event) => {
    if (
      event.type !== 'changed' ||
      event.topics.every((topic) => topic === 'calls' || topic === 'wire')
    )
      return
    review()
    if (deps().db.open) for (const endpoint of endpoints.values()) endpoint.announceIfChanged()
  })
  const keepAlive = setInterval(() => {
    for (const endpoint of endpoints.values()) endpoint.keepAlive()
  }, KEEP_ALIVE_MS).unref()

  return {
    handle: (req, res) => guarded(res, () => handle(req, res)),
    async close() {
      unsubscribe()
      clearInterval(keepAlive)
      await Promise.all([...endpoints.values()].map((endpoint) => endpoint.close()))
    },
  }
}
