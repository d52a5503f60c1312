import type { IncomingMessage, ServerResponse } from 'node:http'
import { setImmediate } from 'node:timers/promises'
import { eraOf, ERAS } from '../../../mcp/eras.ts'
import { HEADER } from '../../../mcp/headers.ts'
import { IN_FLIGHT, type InFlightLimits } from '../../../shared/limits.ts'
import { SECOND } from '../../../shared/time.ts'
import { type Events, isTraffic } from '../../engine/base/events.ts'
import type { Log } from '../../engine/base/log.ts'
import { within } from '../../engine/base/pacing.ts'
import { sourceIn } from './address.ts'
import { AgentEndpoint, type EndpointDeps } from './conversation/agent-endpoint.ts'
import { ClientTask } from './conversation/client-task.ts'
import type { Conversation } from './conversation/conversation.ts'
import { SessionIds } from './conversation/session-ids.ts'
import { servePost, type Visit } from './post.ts'
import {
  type Budgets,
  createBudgets,
  Footprint,
  REQUEST_OVERHEAD_BYTES,
} from './transport/footprint.ts'
import { REFUSAL, refuse } from './transport/refusals.ts'
import { HttpResponder } from './transport/responder.ts'

interface GatewayDeps extends EndpointDeps {
  events: Events
  log: Log
}

const KEEP_ALIVE_MS = 15 * SECOND
const FETCH_MS = 30 * SECOND
const JSON_CONTENT = /^application\/json\s*(?:;|$)/i

/** A caller on the team port. */
export interface Remote {
  address: string
  /** Asked once its token is valid, before anything is answered. False if it has too many connections. */
  admits(endpoint: AgentEndpoint): boolean
}

export interface Gateway {
  readonly budgets: Budgets
  /** For the value of an `Authorization` header. A refused token is counted. */
  endpointFor(authorization: string): AgentEndpoint | undefined
  handle(req: IncomingMessage, res: ServerResponse, remote?: Remote): void
  /** Before a stop: waits a little for the clients that are polling for an MCP task's result. */
  resultsFetched(): Promise<void>
  close(): Promise<void>
}

/** A legacy client's GET stream, on which it hears what belongs to no request. */
function openStream(visit: Visit): void {
  const { res, endpoint, session, footprint } = visit
  if (!endpoint.standing.deps.calls.accepting) return refuse(res, REFUSAL.stopping)
  if (!footprint.take(footprint.budgets.ordinary, REQUEST_OVERHEAD_BYTES)) {
    return refuse(res, REFUSAL.overBudget)
  }
  const responder = new HttpResponder(res, footprint)
  const conversation = endpoint.overHttp(visit, 'legacy', session)
  conversation.addStream(responder)
  responder.openStream()
  const behind = session !== undefined && endpoint.sessionIds.hasReturned(session)
  if (behind) conversation.lists.announce('tools')
  else responder.keepAlive()
}

/**
 * The MCP server at `/mcp` and `/mcp/SOURCE`. The port has already checked `Host` and `Origin`. `deps` is asked at
 * each use, because a restore replaces the services.
 */
export function createGateway(
  deps: () => GatewayDeps,
  limits: InFlightLimits = IN_FLIGHT,
): Gateway {
  const sessions = new SessionIds()
  const budgets = createBudgets(limits)
  /** By the Agent's id. */
  const endpoints = new Map<string, AgentEndpoint>()
  /** Saves hashing the same token for every request of a connection. */
  const onSocket = new WeakMap<object, { authorization: string; endpoint: AgentEndpoint }>()

  function endRevoked(): void {
    for (const endpoint of endpoints.values()) {
      if (!endpoint.isRevoked) continue
      endpoints.delete(endpoint.agentId)
      endpoint.revoke()
    }
  }

  function endpointOf(req: IncomingMessage): AgentEndpoint | undefined {
    const { authorization = '' } = req.headers
    const known = onSocket.get(req.socket)
    // A restore can bring back a revoked token, and that has a new endpoint.
    const isCurrent = known && endpoints.get(known.endpoint.agentId) === known.endpoint
    if (isCurrent && known.authorization === authorization && !known.endpoint.isRevoked) {
      return known.endpoint
    }
    const endpoint = endpointFor(authorization)
    if (endpoint) onSocket.set(req.socket, { authorization, endpoint })
    return endpoint
  }

  function endpointFor(authorization: string): AgentEndpoint | undefined {
    const { agents } = deps()
    const isBearer = authorization.slice(0, 7).toLowerCase() === 'bearer '
    const agent = isBearer ? agents.byToken(authorization.slice(7).trim()) : undefined
    if (!agent) {
      agents.refuseToken()
      return undefined
    }
    if (endpoints.get(agent.id)?.isRevoked) endRevoked()
    const endpoint = endpoints.get(agent.id) ?? new AgentEndpoint(deps, agent, sessions)
    endpoints.set(agent.id, endpoint)
    return endpoint
  }

  function route(
    req: IncomingMessage,
    res: ServerResponse,
    remote: Remote | undefined,
    guarded: Visit['guarded'],
  ): void {
    const { db, agents, clock } = deps()
    if (!db.open) return refuse(res, REFUSAL.stopping)
    const endpoint = endpointOf(req)
    if (!endpoint) return refuse(res, REFUSAL.token)
    if (remote && !remote.admits(endpoint)) return refuse(res, REFUSAL.connections)
    agents.seen(endpoint.standing.agent, clock.now())
    const named = req.url === '/mcp' ? undefined : sourceIn(req.url)
    const source = named === undefined ? undefined : endpoint.sourceNamed(named)
    if (named !== undefined && !source) return refuse(res, REFUSAL.source)

    const { hasSessions } = ERAS[eraOf(req.headers[HEADER.revision]?.toString() ?? '')]
    const session = hasSessions ? req.headers[HEADER.session]?.toString() : undefined
    if (session !== undefined && !sessions.isOpen(endpoint.agentId, session)) {
      return refuse(res, REFUSAL.session)
    }
    const footprint = new Footprint(budgets, endpoint.agentId, clock, res)
    const visit = {
      req,
      res,
      endpoint,
      source,
      remote: remote?.address,
      session,
      footprint,
      guarded,
    }
    if (req.method === 'POST') {
      if (JSON_CONTENT.test(req.headers['content-type'] ?? '')) servePost(visit)
      else refuse(res, REFUSAL.contentType)
    } else if (req.method === 'GET' && hasSessions) openStream(visit)
    else if (req.method === 'DELETE' && session !== undefined) {
      sessions.end(session)
      endpoint.overHttp(visit, 'legacy', session).end()
      res.end()
    } else refuse(res, REFUSAL.httpMethod)
  }

  function handle(req: IncomingMessage, res: ServerResponse, remote?: Remote): void {
    /** A throw in a socket's handler would end the process, and every running Call with it. */
    function guarded(step: () => void): void {
      try {
        step()
      } catch (error) {
        deps().log.error({ err: error }, 'The gateway could not answer a request')
        if (res.headersSent) res.destroy()
        else refuse(res, REFUSAL.failure)
      }
    }
    guarded(() => route(req, res, remote, guarded))
  }

  const conversations = (): Conversation[] =>
    [...endpoints.values()].flatMap((endpoint) => endpoint.conversations())
  const unsubscribe = deps().events.subscribe((event) => {
    if (event.type !== 'changed' || !deps().db.open) return
    if (event.topics.every(isTraffic)) return
    endRevoked()
    for (const conversation of conversations()) conversation.review()
  })
  const keepAlive = setInterval(() => {
    for (const { requests } of endpoints.values()) requests.keepAlive()
    for (const { streams } of conversations()) streams.keepAlive()
  }, KEEP_ALIVE_MS).unref()

  return {
    budgets,
    endpointFor,
    handle,
    async resultsFetched() {
      const { clock } = deps()
      const polled = [...endpoints.values()]
        .flatMap(({ handles }) => handles.all())
        .filter((held) => held instanceof ClientTask)
        .filter(({ askedAfterAt }) => clock.elapsed() - askedAfterAt < FETCH_MS)
      await within(clock, FETCH_MS, Promise.all(polled.map(({ fetched }) => fetched)))
    },
    async close() {
      unsubscribe()
      clearInterval(keepAlive)
      for (const { streams } of conversations()) streams.end()
      // Lets the streams' last words reach their sockets.
      await setImmediate()
    },
  }
}
