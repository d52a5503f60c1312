import { serveStatic } from '@hono/node-server/serve-static'
import { Hono } from 'hono'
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
      baseUri: NONE,
      formAction: NONE,
      frameAncestors: NONE,
    },
    xFrameOptions: 'DENY',
    strictTransportSecurity: false,
  })
  return new Hono().get('/*', headers, serveStatic({ root: folder }))
}
