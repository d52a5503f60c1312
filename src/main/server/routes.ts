import type { RequestListener, ServerResponse } from 'node:http'
import { getRequestListener, type HttpBindings } from '@hono/node-server'
import { Hono } from 'hono'
import { errorBody } from '../../shared/errors.ts'
import { adminRoutes, type AdminOptions } from './admin.ts'
import { serveAppOrigin } from './app-origin.ts'
import { dashboardRoutes } from './dashboard.ts'
import { isGatewayPath } from './gateway/address.ts'
import type { Bridges } from './gateway/bridge/door.ts'
import { BRIDGE_PROTOCOL } from './gateway/bridge/wire.ts'
import type { Gateway } from './gateway/index.ts'
import { foreignness } from './guards.ts'
import { hostRoutes } from './hosts.ts'
import type { PortHandlers } from './listener.ts'
import { errorReply } from './replies.ts'

interface RouteOptions extends AdminOptions {
  gateway: Gateway
  bridges: Bridges
  dashboardDir: string | undefined
}

function refuse(response: ServerResponse, message: string): void {
  response.writeHead(403, { 'content-type': 'application/json', connection: 'close' })
  response.end(JSON.stringify({ error: { code: 'unauthorized', message } }))
}

function otherRoutes(options: RouteOptions): RequestListener {
  const { engine, dashboardDir } = options
  let catalogApi: Promise<(request: Request) => Response | Promise<Response>> | undefined
  const app = new Hono<{ Bindings: HttpBindings }>()
    .route('/admin', adminRoutes(options))
    .route('/host', hostRoutes(engine))
    .on('ALL', ['/tenants/*', '/openapi.json'], async (c) => {
      catalogApi ??= import('./catalog-api/index.ts').then((api) => api.catalogApi(engine.services))
      return (await catalogApi)(c.req.raw)
    })
    .notFound((c) =>
      errorReply(c, {
        code: 'not_found',
        message: 'There is no such route. The gateway is at /mcp.',
      }),
    )
    .onError((error, c) => {
      const body = errorBody(error)
      if (body.code === 'internal') engine.services().log.error({ err: error }, 'A request failed')
      return errorReply(c, body)
    })
  if (dashboardDir) app.route('/', dashboardRoutes(dashboardDir))
  // The rest of the process, Electron included, needs the real Request and Response.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false })
  return (request, response) => void listener(request, response)
}

/** Everything that the port serves. The gateway is reached with no framework in between. */
export function createRoutes(options: RouteOptions): PortHandlers {
  const others = otherRoutes(options)
  return {
    request(request, response) {
      const foreign = foreignness(request.headers)
      if (foreign) {
        if (!serveAppOrigin(options.engine.invoke, request, response)) refuse(response, foreign)
      } else if (isGatewayPath(request.url)) options.gateway.handle(request, response)
      else others(request, response)
    },
    // A foreign one is left to `request`, which refuses it.
    upgrades: (request) =>
      request.headers.upgrade === BRIDGE_PROTOCOL &&
      request.method === 'GET' &&
      isGatewayPath(request.url) &&
      !foreignness(request.headers),
    upgrade: (request, socket, head) => options.bridges.accept(request, socket, head),
  }
}
