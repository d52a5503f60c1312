import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { toNodeHandler } from '@modelcontextprotocol/node'
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server'

/** Serves the revisions up to 2025-11-25, with a server from `makeServer` for each session. */
export function legacySessions(makeServer) {
  const sessions = new Map()
  return {
    async fetch(request) {
      const id = request.headers.get('mcp-session-id')
      if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 })
      const transport = new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (opened) => void sessions.set(opened, transport),
        onsessionclosed: (closed) => void sessions.delete(closed),
      })
      await makeServer().connect(transport)
      return transport.handleRequest(request)
    },
    close: () => Promise.all([...sessions.values()].map((transport) => transport.close())),
  }
}

/** Serves 2026-07-28 alone, with a server from `makeServer` for each request. */
export function modernRequests(makeServer) {
  return createMcpHandler(makeServer, { legacy: 'reject' })
}

/** Puts `legacySessions`, `modernRequests` or both on a free loopback port. */
export async function serveEras({ legacy, modern }) {
  async function route(request) {
    const refusal =
      hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
      originValidationResponse(request, localhostAllowedOrigins())
    if (refusal) return refusal
    const isLegacy = !modern || (legacy && (await isLegacyRequest(request)))
    return (isLegacy ? legacy : modern).fetch(request)
  }

  const listener = createServer(toNodeHandler({ fetch: route }))
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${listener.address().port}/mcp`,
    async close() {
      await Promise.all([legacy?.close(), modern?.close()])
      listener.close().closeAllConnections()
    },
  }
}
