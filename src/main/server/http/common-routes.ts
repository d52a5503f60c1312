import type { RequestListener, ServerResponse } from 'node:http'
import { getRequestListener, type HttpBindings } from '@hono/node-server'
import { Hono } from 'hono'
import { errorBody } from '../../../shared/errors.ts'
import type { Engine } from '../../engine/index.ts'
import { errorReply } from './replies.ts'

type App = Hono<{ Bindings: HttpBindings }>

export function refuseForeign(response: ServerResponse, message: string): void {
  response.writeHead(403, { 'content-type': 'application/json', connection: 'close' })
  response.end(JSON.stringify({ error: { code: 'unauthorized', message } }))
}

/** The catalog API and the form of errors, which both ports have, after a port's `own` routes. */
export function commonRoutes(engine: Engine, own: (app: App) => App): App {
  let catalogApi: Promise<(request: Request) => Response | Promise<Response>> | undefined
  return own(new Hono<{ Bindings: HttpBindings }>())
    .on('ALL', ['/tenants/*', '/openapi.json'], async (c) => {
      catalogApi ??= import('../catalog-api/index.ts').then((api) =>
        api.catalogApi(engine.services),
      )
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
}

export function listenerOf(app: App): RequestListener {
  // The rest of the process, Electron included, needs the real Request and Response.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false })
  return (request, response) => void listener(request, response)
}
