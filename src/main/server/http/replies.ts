import type { ServerResponse } from 'node:http'
import type { Context, MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { EVENT_STREAM_TYPE } from '../../../mcp/headers.ts'
import { ToolwatchError, type ErrorBody, type ErrorCode } from '../../../shared/errors.ts'
import { IN_FLIGHT } from '../../../shared/limits.ts'
import { formatCount } from '../../../shared/text.ts'
import { ByteBudget } from '../gateway/transport/byte-budget.ts'

const STATUS: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  invalid_input: 400,
  unauthorized: 401,
  not_found: 404,
  name_taken: 409,
  port_taken: 409,
  unavailable: 503,
}

const NO_ROOM =
  'Toolwatch is busy with other large requests. Nothing was done. Try again when they have ended.'

export function errorReply(c: Context, error: ErrorBody): Response {
  if (error.code === 'unauthorized') c.header('WWW-Authenticate', 'Bearer')
  return c.json({ error }, STATUS[error.code] ?? 500)
}

export function bearerToken(c: Context): string {
  return /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1] ?? ''
}

/** Refuses a request over `bytes`, and a large one while others of this route fill its budget. */
export function limitedTo(bytes: number): MiddlewareHandler {
  const budget = new ByteBudget(IN_FLIGHT.arrivingBytes)
  const message = `The request is over the limit of ${formatCount(bytes)} bytes.`
  const limit = bodyLimit({
    maxSize: bytes,
    onError: (c) => c.json({ error: { code: 'invalid_input', message } }, 413),
  })
  return async (c, next) => {
    const length = Number(c.req.header('content-length') ?? 0)
    const isLarge = length > IN_FLIGHT.largeBytes && length <= bytes
    const release = isLarge ? budget.take('admin', length) : undefined
    if (isLarge && !release) throw new ToolwatchError('unavailable', NO_ROOM)
    // Hono copies a request of unknown length, which takes a real Request, not the adapter's own.
    if (!c.req.header('content-length')) c.req.raw = c.req.raw.clone()
    return limit(c, next).finally(release)
  }
}

export async function jsonBody(c: Context): Promise<unknown> {
  const text = await c.req.text()
  try {
    return text === '' ? {} : JSON.parse(text)
  } catch {
    throw new ToolwatchError('invalid_input', 'The request’s body is not JSON.')
  }
}

/** Starts an event stream. Its route then answers with `RESPONSE_ALREADY_SENT`. */
export function openStream(response: ServerResponse): ServerResponse {
  response.writeHead(200, { 'content-type': EVENT_STREAM_TYPE, 'cache-control': 'no-store' })
  response.write(': open\n\n')
  return response
}
