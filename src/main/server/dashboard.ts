import { existsSync } from 'node:fs'
import { serveStatic } from '@hono/node-server/serve-static'
import { Hono, type MiddlewareHandler } from 'hono'
import { secureHeaders } from 'hono/secure-headers'

const SELF = ["'self'"]
const NONE = ["'none'"]

/** The built window, for a browser. Its files hold no data: that comes from `/admin`. */
export function dashboardRoutes(folder: string): Hono {
  const headers = secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      // The component library and the editor write style elements.
      styleSrc: [...SELF, "'unsafe-inline'"],
      imgSrc: [...SELF, 'data:'],
      mediaSrc: ['data:'],
      fontSrc: [...SELF, 'data:'],
      connectSrc: SELF,
      // Apps, which this same port serves under host names of their own.
      frameSrc: [(c) => `http://*.localhost:${new URL(c.req.url).port || 80}`],
      baseUri: NONE,
      formAction: NONE,
      frameAncestors: NONE,
    },
    xFrameOptions: 'DENY',
    strictTransportSecurity: false,
  })
  if (!existsSync(folder)) {
    return new Hono().get('/', (c) =>
      c.text('The dashboard has not been built. Run `npm run build`, then start again.', 503),
    )
  }
  // A page kept from before an upgrade would ask for scripts that are gone.
  const uncached: MiddlewareHandler = (c, next) => {
    c.header('Cache-Control', 'no-cache')
    return next()
  }
  return new Hono().get('/', uncached).get('/*', headers, serveStatic({ root: folder }))
}
