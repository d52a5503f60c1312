import type { Era } from '../../../mcp/eras.ts'
import { ERROR_CODE } from '../../../mcp/errors.ts'
import type { RpcMessage, RpcRequest } from '../../../mcp/messages.ts'
import { methodRow } from '../../../mcp/methods.ts'
import type { RequestAnswer, Responder } from './responder.ts'

/** One request of an Agent's client, whose envelope has been checked. */
export interface ClientRequest {
  message: RpcRequest
  era: Era
  /** Its MCP session, which only a legacy client has. */
  session: string | undefined
  /** Shared by the requests of a batch. */
  responder: Responder
}

/** A request whose answer takes time. */
export interface Answering {
  /** Never rejects. */
  answer: Promise<RequestAnswer>
  cancel?(): void
}

export function isCall(message: RpcMessage): boolean {
  return message.kind === 'request' && methodRow(message.method)?.recordedAs === 'call'
}

export function invalidParams(message: string): RequestAnswer {
  return { error: { code: ERROR_CODE.invalidParams, message } }
}

export function serverError(message: string): RequestAnswer {
  return { error: { code: ERROR_CODE.server, message } }
}
