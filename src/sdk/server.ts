import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { readMessage } from '../mcp/messages.ts'
import { SECOND } from '../shared/time.ts'
import { http } from './http.ts'
import { answer, type Tools } from './protocol.ts'

const GRACE_MS = 2 * SECOND

interface ToolServer {
  port: number
  /** New at each start. Without it a request is refused, whatever page or program sends it. */
  secret: string
  close(): Promise<void>
}

/** Serves the Tools over MCP on a free loopback port. */
export async function serveTools(tools: Tools): Promise<ToolServer> {
  const secret = randomBytes(32).toString('base64url')
  const expected = Buffer.from(`Bearer ${secret}`)
  const running = new Set<Promise<unknown>>()

  async function serve(req: IncomingMessage, res: ServerResponse): Promise<void> {
    const given = Buffer.from(req.headers.authorization ?? '')
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
      res.writeHead(401, { 'www-authenticate': 'Bearer' }).end()
    } else if (req.method === 'POST') {
      const body = await text(req)
      await answer(tools, readMessage(body, JSON.parse(body)), res)
    } else res.writeHead(405, { allow: 'POST' }).end()
  }

  // No idle timeout: closing a connection just as the engine sends on it would lose that Call.
  const server = http.createServer({ keepAliveTimeout: 0 }, (req, res) => {
    const ended = new Promise((resolve) => res.on('close', resolve))
    running.add(ended)
    void ended.then(() => running.delete(ended))
    serve(req, res).catch(() => res.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    port: (server.address() as AddressInfo).port,
    secret,
    async close() {
      const closed = once(server.close(), 'close')
      await Promise.race([Promise.all(running), setTimeout(GRACE_MS, undefined, { ref: false })])
      server.closeAllConnections()
      await closed
    },
  }
}
