import type { ServerResponse } from 'node:http'
import { MODERN_REVISION } from '../shared/limits.ts'
import { VERSION } from '../shared/version.ts'
import type { HostedTool } from './tool.ts'
import type { ToolContext } from './types.ts'

export type Tools = ReadonlyMap<string, HostedTool>

/** As the engine writes it; nothing else knows the secret that gets a request this far. */
export interface RpcRequest {
  id?: string | number
  method: string
  params: { name: string; arguments?: unknown; _meta?: { progressToken?: string | number } }
}

const UNCACHED = { ttlMs: 0, cacheScope: 'private' }

const DISCOVERY = {
  supportedVersions: [MODERN_REVISION],
  capabilities: { tools: {} },
  _meta: { 'io.modelcontextprotocol/serverInfo': { name: 'toolwatch-sdk', version: VERSION } },
  ...UNCACHED,
}

function event(message: object): string {
  return `data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`
}

function reply(res: ServerResponse, status: number, message: object): void {
  if (res.headersSent) return void res.end(event(message))
  res.statusCode = status
  res.setHeader('content-type', 'application/json')
  res.end(JSON.stringify({ jsonrpc: '2.0', ...message }))
}

function contextFor({ params }: RpcRequest, res: ServerResponse): ToolContext {
  const progressToken = params._meta?.progressToken
  const cancellation = new AbortController()
  res.on('close', () => res.writableEnded || cancellation.abort())
  return {
    signal: cancellation.signal,
    progress(step) {
      if (progressToken === undefined || res.writableEnded) return
      if (!res.headersSent) res.writeHead(200, { 'content-type': 'text/event-stream' })
      res.write(event({ method: 'notifications/progress', params: { ...step, progressToken } }))
    },
  }
}

/**
 * The three methods of MCP 2026-07-28 that the engine, a host's only client, uses. That revision
 * has no sessions, and cancels a Call by closing its response.
 */
export async function answer(
  tools: Tools,
  request: RpcRequest,
  res: ServerResponse,
): Promise<void> {
  const { id, method, params } = request
  const succeed = (result: object): void =>
    reply(res, 200, { id, result: { resultType: 'complete', ...result } })
  if (id === undefined) return void res.writeHead(202).end()
  if (method === 'server/discover') return succeed(DISCOVERY)
  if (method === 'tools/list') {
    return succeed({ tools: Array.from(tools.values(), (tool) => tool.definition), ...UNCACHED })
  }
  if (method !== 'tools/call') {
    return reply(res, 404, { id, error: { code: -32601, message: 'Method not found' } })
  }
  const tool = tools.get(params.name)
  if (tool) return succeed(await tool.run(params.arguments ?? {}, contextFor(request, res)))
  reply(res, 200, { id, error: { code: -32602, message: `Unknown tool: ${params.name}` } })
}
