import type { ServerResponse } from 'node:http'
import { ERROR_CODE, type RpcError } from '../../../../mcp/errors.ts'
import { JSON_TYPE } from '../../../../mcp/headers.ts'
import { errorMessage, type IdJson, NO_ID } from '../../../../mcp/messages.ts'
import { LIMITS, MIB } from '../../../../shared/limits.ts'

/** An HTTP request that is turned away as a whole, before any of it has run. */
export interface HttpRefusal extends RpcError {
  status: number
  headers?: Record<string, string>
}

function refusal(status: number, message: string, headers?: Record<string, string>): HttpRefusal {
  return { status, code: ERROR_CODE.server, message, headers }
}

export function badRequest(code: number, message: string, data?: unknown): HttpRefusal {
  return { status: 400, code, message, data }
}

export const REFUSAL = {
  notJson: badRequest(ERROR_CODE.parse, 'The request is not valid JSON in UTF-8.'),
  tooDeep: badRequest(
    ERROR_CODE.invalidRequest,
    `The request nests over ${LIMITS.messageLevels} levels.`,
  ),
  batchSize: badRequest(
    ERROR_CODE.invalidRequest,
    `A batch must hold from 1 to ${LIMITS.batchMessages} messages.`,
  ),
  token: refusal(
    401,
    'This needs an Agent token from Toolwatch, sent as "Authorization: Bearer TOKEN".',
    { 'www-authenticate': 'Bearer realm="toolwatch"' },
  ),
  session: refusal(404, 'This MCP session is unknown or has ended. Initialize again.'),
  /** An unknown Source and one that is not assigned read the same. */
  source: refusal(404, 'This Agent has no such Source.'),
  httpMethod: refusal(405, 'Method not allowed.', { allow: 'GET, POST, DELETE' }),
  tooLarge: refusal(413, `The request is over ${LIMITS.requestBytes / MIB} MiB.`),
  contentType: refusal(415, 'Content-Type must be application/json.'),
  overBudget: refusal(
    429,
    'Toolwatch has no room for this request while earlier ones are unanswered or their answers unread. Nothing was sent. Try again when they have ended.',
    { 'retry-after': '5' },
  ),
  connections: refusal(
    429,
    'This Agent has too many connections to the team port. Nothing was sent. Close some, and try again.',
    { 'retry-after': '5' },
  ),
  failure: refusal(500, 'Toolwatch could not answer. Its log has the cause.'),
  /** 503 promises that nothing was admitted, so that a client may safely ask again. */
  stopping: refusal(503, 'Toolwatch is stopping or restoring a backup. Nothing was sent.', {
    'retry-after': '1',
    connection: 'close',
  }),
} satisfies Record<string, HttpRefusal>

export function refuse(res: ServerResponse, reason: HttpRefusal, id: IdJson = NO_ID): void {
  res.writeHead(reason.status, { 'content-type': JSON_TYPE, ...reason.headers })
  res.end(errorMessage(id, reason))
}
