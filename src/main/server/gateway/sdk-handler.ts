import type { IncomingMessage, ServerResponse } from 'node:http'
import { toNodeHandler } from '@modelcontextprotocol/node'
import {
  type CallToolResult,
  createMcpHandler,
  type ListToolsResult,
  ProtocolError,
  McpServer,
} from '@modelcontextprotocol/server'
import { parseExact } from '../../../mcp/json.ts'
import { LIMITS } from '../../../shared/limits.ts'
import type { Era, RequestId } from './direct.ts'
import { INVALID_PARAMS } from './reply.ts'
import { SERVER_INFO } from './results.ts'
import type { AnsweringCall, InboundCall } from './tool-calls.ts'

/** The gateway's side of one Agent's requests. */
export interface SdkTools {
  list(era: Era): Promise<Buffer>
  call(id: RequestId, call: Omit<InboundCall, 'agent'>): AnsweringCall
}

export interface SdkHandler {
  handle(req: IncomingMessage, res: ServerResponse, body: unknown): Promise<void>
  announceChange(): void
  close(): Promise<void>
}

function createServer(tools: SdkTools, era: Era, headers: Headers | undefined): McpServer {
  const product = new McpServer(SERVER_INFO)
  // The low-level server, since the Tools are not known ahead and their schemas are not ours.
  const { server } = product
  server.registerCapabilities({ tools: { listChanged: true } })
  server.setRequestHandler('tools/list', async ({ params }) => {
    if (params?.cursor)
      throw new ProtocolError(INVALID_PARAMS, 'The list has one page, and no cursor.')
    const list = parseExact((await tools.list(era)).toString()) as ListToolsResult['tools']
    return { tools: list, ...(era === 'modern' && { ttlMs: 0, cacheScope: 'private' }) }
  })
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const progressToken = params._meta?.progressToken
    const call = tools.call(mcpReq.id, {
      era,
      session: headers?.get('mcp-session-id') ?? undefined,
      traceparent: headers?.get('traceparent') ?? undefined,
      params,
      paramsJson: JSON.stringify(params),
      onProgress(progress) {
        if (progressToken === undefined) return
        mcpReq
          .notify({ method: 'notifications/progress', params: { ...progress, progressToken } })
          .catch(() => {})
      },
    })
    if (era === 'modern') mcpReq.signal.addEventListener('abort', () => call.cancel())
    const answer = await call.answer
    if ('invalid' in answer) throw new ProtocolError(INVALID_PARAMS, answer.invalid)
    return parseExact(answer.result) as CallToolResult
  })
  return product
}

/** All of MCP that is not a plain call or list: handshakes, subscriptions, batches, bad requests. */
export function createSdkHandler(tools: SdkTools): SdkHandler {
  const handler = createMcpHandler(
    ({ era, requestInfo }) => createServer(tools, era, requestInfo?.headers),
    {
      maxRequestBodySize: LIMITS.requestBytes,
    },
  )
  return {
    handle: toNodeHandler(handler),
    announceChange: () => handler.notify.toolsChanged(),
    close: () => handler.close(),
  }
}
