import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Invoke } from '../../shared/contract/index.ts'

/** Browsers take every name under `localhost` for this machine, and each for a site of its own. */
const APP_HOST = /^([\da-f-]{36})\.localhost(:\d{1,5})?$/

/**
 * Answers a request to an App's own host name, which has its pages and no other route. False for
 * any other host.
 */
export function serveAppOrigin(
  invoke: Invoke,
  { headers, method, url: path = '' }: IncomingMessage,
  response: ServerResponse,
): boolean {
  const [, app, port = ''] = APP_HOST.exec(headers.host ?? '') ?? []
  if (app === undefined) return false
  const refuse = (): void => void response.writeHead(404, { connection: 'close' }).end()
  if (method !== 'GET') refuse()
  else {
    const embedders = [`http://127.0.0.1${port}`, `http://localhost${port}`]
    invoke('apps.page', { app, path, embedders })
      .then((page) => response.writeHead(200, page.headers).end(page.html))
      .catch(refuse)
  }
  return true
}
