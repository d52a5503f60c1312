import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import { Server } from 'node:net'
import { messageOf, ToolwatchError } from '../../shared/errors.ts'
import { MINUTE } from '../../shared/time.ts'

const LOOPBACK = '127.0.0.1'

/**
 * Longer than clients keep an idle connection, so that they are the ones to close it: a Call
 * sent just as we closed would be lost, and must not be sent again.
 */
const IDLE_CONNECTION_MS = 11 * MINUTE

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

/** `remedy` ends the message about a port that cannot be had. */
export async function listen(
  port: number,
  handle: RequestListener,
  remedy: string,
): Promise<Listener> {
  const server = createServer({ keepAliveTimeout: IDLE_CONNECTION_MS }, handle)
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
