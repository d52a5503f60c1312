import { once } from 'node:events'
import { createServer, type IncomingMessage, type RequestListener } from 'node:http'
import { Server } from 'node:net'
import type { Duplex } from 'node:stream'
import { messageOf, ToolwatchError } from '../../shared/errors.ts'

const LOOPBACK = '127.0.0.1'

/**
 * Clients are the ones to close an idle connection: a Call sent just as we closed would be lost,
 * and must not be sent again. It also saves each request a timer.
 */
const NEVER = 0

export interface PortHandlers {
  request: RequestListener
  /** Whether a request is for `upgrade`. Any other is served as if it had asked for no upgrade. */
  upgrades: (request: IncomingMessage) => boolean
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void
}

export interface Listener {
  port: number
  url: string
  /** Frees the port. Open connections go on, and so do their requests. */
  stopAccepting(): void
  dropIdleConnections(): void
  dropConnections(): void
}

function refusal(error: unknown, port: number, remedy: string): ToolwatchError {
  const taken = error instanceof Error && 'code' in error && error.code === 'EADDRINUSE'
  const cause = taken
    ? 'is already in use by another program'
    : `cannot be used (${messageOf(error)})`
  return new ToolwatchError('port_taken', `Port ${port} ${cause}. ${remedy}`, { cause: error })
}

function headWithoutUpgrade({ method, url, httpVersion, rawHeaders }: IncomingMessage): Buffer {
  const headers = rawHeaders.flatMap((name, at) =>
    at % 2 === 0 && name.toLowerCase() !== 'upgrade' ? [`${name}: ${rawHeaders[at + 1]}`] : [],
  )
  const lines = [`${method} ${url} HTTP/${httpVersion}`, ...headers, '\r\n']
  return Buffer.from(lines.join('\r\n'), 'latin1')
}

/** `remedy` ends the message about a port that cannot be had. */
export async function listen(
  port: number,
  handlers: PortHandlers,
  remedy: string,
): Promise<Listener> {
  const server = createServer(
    { keepAliveTimeout: NEVER, shouldUpgradeCallback: handlers.upgrades },
    handlers.request,
  )
  server.on('upgrade', (request, socket, head) => {
    if (handlers.upgrades(request)) return handlers.upgrade(request, socket, head)
    // Node before 22.21 and 24.9 brings every offer here, such as that of HTTP/2 in each of Java's POSTs.
    socket.unshift(Buffer.concat([headWithoutUpgrade(request), head]))
    server.emit('connection', socket)
  })
  await once(server.listen(port, LOOPBACK), 'listening').catch((error: unknown) => {
    throw refusal(error, port, remedy)
  })
  const address = server.address()
  const bound = typeof address === 'object' && address ? address.port : port
  return {
    port: bound,
    url: `http://${LOOPBACK}:${bound}`,
    // An HTTP server's own `close` would also drop idle connections, under a client about to use one.
    stopAccepting: () => void Server.prototype.close.call(server),
    dropIdleConnections: () => server.closeIdleConnections(),
    dropConnections: () => server.closeAllConnections(),
  }
}
