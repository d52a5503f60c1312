import type { IncomingMessage } from 'node:http'
import { readAddress } from '../../../shared/team/address.ts'
import { TRADE_PATH } from '../../../shared/team/trade.ts'
import type { Engine } from '../../engine/index.ts'
import { isGatewayPath } from '../gateway/address.ts'
import { asksForBridge, type Bridges } from '../gateway/bridge/door.ts'
import type { Gateway } from '../gateway/index.ts'
import { commonRoutes, listenerOf, refuseForeign } from '../http/common-routes.ts'
import { foreignOrigin } from '../http/guards.ts'
import type { PortHandlers } from '../http/listener.ts'
import { type Callers, type Credential, plainAddress } from './callers.ts'
import { joinRoutes } from './join.ts'

export interface Served {
  engine: Engine
  gateway: Gateway
  bridges: Bridges
}

const HTTPS_PORT = 443

/** All API tokens count as one. Each of their connections ends with its answer. */
const API_TOKEN: Credential = { isRevoked: false }

/**
 * All that the team port serves: it has no route to administration, Tool Hosts, the dashboard or
 * Apps. A connection ends with its answer, unless the gateway has taken its token.
 */
export function teamRoutes(
  { engine, gateway, bridges }: Served,
  callers: Callers,
  isOwnName: (host: string) => boolean,
): PortHandlers {
  const others = listenerOf(
    commonRoutes(engine, (app) =>
      app.route(TRADE_PATH, joinRoutes(engine)).use('/tenants/*', async (c, next) => {
        await next()
        // A long page may take a slow network more time than a stranger has.
        if (c.res.ok) callers.admit(c.env.incoming.socket, API_TOKEN)
      }),
    ),
  )

  /** A DPoP proof is checked against the origin that the request names, so that must be ours. */
  function foreignness({ headers, socket, url = '' }: IncomingMessage): string | undefined {
    const host = readAddress(headers.host ?? '', HTTPS_PORT)?.host
    const isOurs = host && (host === plainAddress(socket.localAddress) || isOwnName(host))
    if (isOurs && url.startsWith('/')) return foreignOrigin('https', headers)
    return 'Toolwatch does not go by the name in the Host header. Use the address in the invite, or have the admin set this one with --advertise.'
  }

  /** Connections that end with the answer under way. What was sent behind its request is dropped. */
  const ending = new WeakSet<object>()

  return {
    request(request, response) {
      const { socket } = request
      if (ending.has(socket)) return
      ending.add(socket)
      const { shouldKeepAlive } = response
      response.shouldKeepAlive = false
      const foreign = foreignness(request)
      if (foreign) return refuseForeign(response, foreign)
      if (!isGatewayPath(request.url)) return others(request, response)
      gateway.handle(request, response, {
        address: callers.addressOf(socket),
        admits(endpoint) {
          if (!callers.admit(socket, endpoint)) return false
          ending.delete(socket)
          response.shouldKeepAlive = shouldKeepAlive
          return true
        },
      })
    },
    upgrades: (request) =>
      !ending.has(request.socket) && asksForBridge(request) && !foreignness(request),
    upgrade: (request, socket, head) =>
      bridges.accept(request, socket, head, {
        address: callers.addressOf(socket),
        admits: (endpoint) => callers.admit(socket, endpoint),
      }),
  }
}
