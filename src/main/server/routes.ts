import { adminRoutes, type AdminOptions } from './admin.ts'
import { serveAppOrigin } from './app-origin.ts'
import { commonRoutes, listenerOf, refuseForeign } from './common-routes.ts'
import { dashboardRoutes } from './dashboard.ts'
import { isGatewayPath } from './gateway/address.ts'
import { asksForBridge, type Bridges } from './gateway/bridge/door.ts'
import type { Gateway } from './gateway/index.ts'
import { foreignness } from './guards.ts'
import { hostRoutes } from './hosts.ts'
import type { PortHandlers } from './listener.ts'

interface RouteOptions extends AdminOptions {
  gateway: Gateway
  bridges: Bridges
  dashboardDir: string | undefined
}

/** Everything that the loopback port serves. The gateway is reached with no framework in between. */
export function createRoutes(options: RouteOptions): PortHandlers {
  const { engine, dashboardDir } = options
  const app = commonRoutes(engine, (own) =>
    own.route('/admin', adminRoutes(options)).route('/host', hostRoutes(engine)),
  )
  if (dashboardDir) app.route('/', dashboardRoutes(dashboardDir))
  const others = listenerOf(app)
  return {
    request(request, response) {
      const foreign = foreignness(request.headers)
      if (foreign) {
        if (!serveAppOrigin(engine.invoke, request, response)) refuseForeign(response, foreign)
      } else if (isGatewayPath(request.url)) options.gateway.handle(request, response)
      else others(request, response)
    },
    // A foreign one is left to `request`, which refuses it.
    upgrades: (request) => asksForBridge(request) && !foreignness(request.headers),
    upgrade: (request, socket, head) => options.bridges.accept(request, socket, head),
  }
}
