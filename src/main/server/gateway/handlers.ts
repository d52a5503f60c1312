import {
  type Era,
  ERAS,
  MODERN_REVISION,
  NEWEST_LEGACY_REVISION,
  SERVED_LEGACY_REVISIONS,
} from '../../../mcp/eras.ts'
import { METHOD_NOT_FOUND } from '../../../mcp/errors.ts'
import { HEADER } from '../../../mcp/headers.ts'
import { isJsonObject } from '../../../mcp/json.ts'
import {
  idJsonOf,
  notificationMessage,
  type RpcMessage,
  type RpcNotification,
  subscriptionMeta,
} from '../../../mcp/messages.ts'
import { isImplementation } from '../../../mcp/meta.ts'
import { maySend, type MethodFrom } from '../../../mcp/methods.ts'
import { completedBy, UNCACHED } from '../../../mcp/results.ts'
import { messageOf } from '../../../shared/errors.ts'
import { explainStoreError } from '../../engine/base/store/errors.ts'
import type { AgentEndpoint } from './agent-endpoint.ts'
import { type Answering, type ClientRequest, invalidParams, serverError } from './client-request.ts'
import { respond } from './open-requests.ts'
import type { RequestAnswer } from './responder.ts'
import { ownResult, SERVER_INFO } from './results.ts'
import { answerCall } from './tool-calls.ts'

/** Gives the answer, or what will bring it. Undefined when it answers through the responder itself. */
type RequestHandler = (
  request: ClientRequest,
  endpoint: AgentEndpoint,
) => RequestAnswer | Answering | undefined

const CAPABILITIES = { tools: { listChanged: true } }

function initialize(
  { message, era, responder }: ClientRequest,
  { sessions, agentId }: AgentEndpoint,
): RequestAnswer {
  const { protocolVersion: asked, capabilities, clientInfo } = message.params
  if (typeof asked !== 'string' || !isJsonObject(capabilities) || !isImplementation(clientInfo)) {
    return invalidParams(
      'initialize needs "protocolVersion", "capabilities", and "clientInfo" with a name and a version.',
    )
  }
  responder.res.setHeader(HEADER.session, sessions.issue(agentId))
  const protocolVersion = SERVED_LEGACY_REVISIONS.includes(asked) ? asked : NEWEST_LEGACY_REVISION
  return ownResult({ protocolVersion, capabilities: CAPABILITIES, serverInfo: SERVER_INFO }, era)
}

/** Stays open until the client leaves. Its result says that the gateway has ended it. */
function listen(request: ClientRequest, endpoint: AgentEndpoint): RequestAnswer | undefined {
  const { message, responder } = request
  const { notifications } = message.params
  const wanted = isJsonObject(notifications) ? (notifications.toolsListChanged ?? false) : undefined
  if (typeof wanted !== 'boolean') {
    return invalidParams('subscriptions/listen needs "notifications", an object of switches.')
  }
  const meta = subscriptionMeta(message.id)
  const ended = { result: JSON.stringify(completedBy(SERVER_INFO, meta)) }
  const honoured = wanted ? { toolsListChanged: true } : {}
  responder.openStream()
  responder.notify(
    notificationMessage('notifications/subscriptions/acknowledged', {
      notifications: honoured,
      _meta: meta,
    }),
  )
  if (!wanted) return ended
  endpoint.noteList()
  endpoint.watchers.add(responder, { subscription: message.id, end: () => respond(request, ended) })
  return undefined
}

function listTools(
  { message, era }: ClientRequest,
  endpoint: AgentEndpoint,
): RequestAnswer | Answering {
  const { cursor = '' } = message.params
  if (cursor !== '') return invalidParams('The list has one page, and no cursor.')
  const empty = ownResult({ ...(era === 'modern' && UNCACHED), tools: [] }, era).result
  const answer = endpoint.list(era).then(
    (tools) => ({ result: [empty.slice(0, -'[]}'.length), tools, '}'] }),
    (error: unknown) => {
      const cause = messageOf(explainStoreError(error, endpoint.standing.deps.db.name))
      return serverError(`Toolwatch could not list the Tools. ${cause}`)
    },
  )
  return { answer }
}

/** The compiler asks for a handler here for each request that the method table lets a client send. */
const HANDLERS: Record<MethodFrom<'client', 'request'>, RequestHandler> = {
  initialize,
  ping: ({ era }) => ownResult({}, era),
  'server/discover': ({ era }) =>
    ownResult(
      { supportedVersions: [MODERN_REVISION], capabilities: CAPABILITIES, ...UNCACHED },
      era,
    ),
  'subscriptions/listen': listen,
  'tools/list': listTools,
  'tools/call': (request, { standing }) => answerCall(request, standing),
}

/** `missedBefore` is as for `OpenRequests.add`. */
export function serveRequest(
  request: ClientRequest,
  endpoint: AgentEndpoint,
  missedBefore: number,
): void {
  const { method } = request.message
  const handled = maySend(method, 'client', 'request', request.era)
    ? HANDLERS[method](request, endpoint)
    : { error: METHOD_NOT_FOUND }
  if (!handled) return
  if ('answer' in handled) endpoint.requests.add(request, handled, missedBefore)
  else respond(request, handled)
}

export function isCancellation(message: RpcMessage): boolean {
  return message.kind === 'notification' && message.method === 'notifications/cancelled'
}

/** Of a client's notifications, only a cancellation asks anything of the gateway. */
export function hearNotification(
  message: RpcNotification,
  { era, session }: { era: Era; session: string | undefined },
  endpoint: AgentEndpoint,
): void {
  if (!isCancellation(message) || ERAS[era].closingCancels) return
  const id = idJsonOf(message.params.requestId, message.text, 'params', 'requestId')
  endpoint.requests.cancel(session, id)
}
