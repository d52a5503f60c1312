import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Era } from '../../../mcp/eras.ts'
import { isRpcId } from '../../../mcp/messages.ts'
import type { SourceRecord } from '../../engine/tenant/sources/source.ts'
import type { AgentEndpoint } from './conversation/agent-endpoint.ts'
import { isCall } from './conversation/client-request.ts'
import { type PostBody, readBody } from './transport/body.ts'
import { checkEnvelope } from './transport/envelope.ts'
import type { Footprint } from './transport/footprint.ts'
import { type HttpRefusal, REFUSAL, refuse } from './transport/refusals.ts'
import { HttpResponder } from './transport/responder.ts'

/** An HTTP request whose token and session are good. */
export interface Visit {
  req: IncomingMessage
  res: ServerResponse
  endpoint: AgentEndpoint
  /** Undefined at the combined endpoint. */
  source: SourceRecord | undefined
  /** The caller's address, on the team port. */
  remote: string | undefined
  session: string | undefined
  footprint: Footprint
  /** Runs a later step, and answers 500 if it throws. */
  guarded: (step: () => void) => void
}

function refuseBody({ res }: Visit, { messages, isBatch }: PostBody, reason: HttpRefusal): void {
  const [only] = messages
  const hasId = !isBatch && only?.kind === 'request' && isRpcId(only.value.id)
  refuse(res, reason, hasId ? only.id : undefined)
}

function dispatch(visit: Visit, body: PostBody, era: Era, missedBefore: number): void {
  const { res, endpoint, footprint } = visit
  const { messages, isBatch } = body
  // Asked here, since reading and waiting take time.
  if (endpoint.isRevoked) return refuse(res, REFUSAL.token)
  let requests = 0
  let { session } = visit
  for (const message of messages) {
    if (endpoint.turnsAway(message)) return refuseBody(visit, body, REFUSAL.stopping)
    if (message.kind !== 'request') continue
    requests++
    if (era === 'legacy' && message.method === 'initialize') session = endpoint.issueSessionId()
  }
  const conversation = endpoint.overHttp(visit, era, session)
  const responder = new HttpResponder(res, footprint, isBatch ? requests : undefined)
  for (const message of messages) conversation.receive(message, era, responder, missedBefore)
  if (requests === 0) res.writeHead(202).end()
}

/** The one path of every POST: read it, check its envelope, and hand each message to its method. */
export function servePost(visit: Visit): void {
  const { req, res, endpoint, footprint, guarded } = visit
  const missedBefore = endpoint.requests.missedCancellations

  function serve(body: PostBody | HttpRefusal): void {
    if ('status' in body) return refuse(res, body)
    const era = checkEnvelope(req.headers, body)
    if (typeof era !== 'string') return refuseBody(visit, body, era)
    if (footprint.closed) return
    const turn = body.messages.some(isCall) ? footprint.catchingUp() : undefined
    if (!turn) return dispatch(visit, body, era, missedBefore)
    void turn.then((caughtUp) =>
      guarded(() => {
        if (caughtUp && !footprint.closed) dispatch(visit, body, era, missedBefore)
        else refuseBody(visit, body, REFUSAL.overBudget)
      }),
    )
  }

  readBody(req, footprint, (body) => guarded(() => serve(body)))
}
