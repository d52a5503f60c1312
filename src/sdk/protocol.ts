import type { ServerResponse } from 'node:http'
import { MODERN_REVISION } from '../mcp/eras.ts'
import { ERROR_CODE, METHOD_NOT_FOUND } from '../mcp/errors.ts'
import { EVENT_STREAM_TYPE, JSON_TYPE } from '../mcp/headers.ts'
import { objectOf, roundedInteger, textAt } from '../mcp/json.ts'
import {
  errorMessage,
  notificationMessage,
  resultMessage,
  type RpcMessage,
  type RpcRequest,
} from '../mcp/messages.ts'
import { COMPLETE, completedBy, UNCACHED, failedResult } from '../mcp/results.ts'
import { VERSION } from '../shared/version.ts'
import type { HostedTool } from './tool.ts'
import type { ToolContext } from './types.ts'

export type Tools = ReadonlyMap<string, HostedTool>

const DISCOVERY = {
  ...completedBy({ name: 'toolwatch-sdk', version: VERSION }),
  supportedVersions: [MODERN_REVISION],
  capabilities: { tools: {} },
  ...UNCACHED,
}

function event(message: string): string {
  return `data: ${message}\n\n`
}

function reply(res: ServerResponse, status: number, message: string): void {
  if (res.headersSent) return void res.end(event(message))
  res.statusCode = status
  res.setHeader('content-type', JSON_TYPE)
  res.end(message)
}

function contextFor({ params }: RpcRequest, res: ServerResponse): ToolContext {
  const { progressToken } = objectOf(params._meta)
  const cancellation = new AbortController()
  res.on('close', () => res.writableEnded || cancellation.abort())
  return {
    signal: cancellation.signal,
    progress(step) {
      if (progressToken === undefined || res.writableEnded) return
      if (!res.headersSent) res.writeHead(200, { 'content-type': EVENT_STREAM_TYPE })
      res.write(event(notificationMessage('notifications/progress', { ...step, progressToken })))
    },
  }
}

/**
 * The three methods of MCP 2026-07-28 that the engine, a host's only client, uses. That revision
 * has no sessions, and cancels a Call by closing its response.
 */
export async function answer(
  tools: Tools,
  message: RpcMessage,
  res: ServerResponse,
): Promise<void> {
  if (message.kind !== 'request') return void res.writeHead(202).end()
  const { id, method, params } = message
  const succeed = (result: object): void =>
    reply(res, 200, resultMessage(id, JSON.stringify({ ...COMPLETE, ...result })))
  if (method === 'server/discover') return succeed(DISCOVERY)
  if (method === 'tools/list') {
    return succeed({ tools: Array.from(tools.values(), (tool) => tool.definition), ...UNCACHED })
  }
  if (method !== 'tools/call') return reply(res, 404, errorMessage(id, METHOD_NOT_FOUND))
  const name = String(params.name)
  const tool = tools.get(name)
  const rounded = tool && roundedInteger(textAt(message.text, ['params', 'arguments']))
  if (rounded) {
    return succeed(
      failedResult(
        `Invalid arguments. ${rounded} is too long for a JavaScript number, and would be rounded. Send it as a string.`,
      ),
    )
  }
  if (tool) return succeed(await tool.run(params.arguments ?? {}, contextFor(message, res)))
  const unknown = { code: ERROR_CODE.invalidParams, message: `Unknown tool: ${name}` }
  reply(res, 200, errorMessage(id, unknown))
}
