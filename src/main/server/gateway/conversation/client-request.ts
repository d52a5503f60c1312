import type { ClientProfile } from '../../../../mcp/capabilities.ts'
import type { Era } from '../../../../mcp/eras.ts'
import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { type JsonObject, objectOf, parseExact } from '../../../../mcp/json.ts'
import type { RpcMessage, RpcRequest } from '../../../../mcp/messages.ts'
import { methodRow } from '../../../../mcp/methods.ts'
import { messageOf } from '../../../../shared/errors.ts'
import { CheckFailure } from '../../../engine/upstream/types.ts'
import type { RequestAnswer, Responder } from '../transport/responder.ts'
import type { Conversation } from './conversation.ts'

/** One request of an Agent's client, whose envelope has been checked. */
export interface ClientRequest {
  message: RpcRequest
  era: Era
  conversation: Conversation
  /** What the client has said of itself, as of this request. */
  profile: ClientProfile
  /** Shared by the requests of a batch. */
  responder: Responder
}

/** A request whose answer takes time. */
export interface Answering {
  /** Never rejects. */
  answer: Promise<RequestAnswer>
  cancel?(): void
}

/** Gives the answer, or what will bring it. */
export type RequestHandler = (request: ClientRequest) => RequestAnswer | Answering

/** For a handler that has to wait for something before it knows what to do. */
export function after<Value>(
  waiting: Promise<Value>,
  next: (value: Value) => RequestAnswer | Answering,
): Answering {
  const stopped = Promise.withResolvers<undefined>()
  let cancel = (): void => stopped.resolve(undefined)
  const answer = Promise.race([waiting.then((value) => ({ value })), stopped.promise])
    .then((got) => {
      const handled = got ? next(got.value) : serverError('The request was cancelled.')
      if (!('answer' in handled)) return handled
      cancel = () => handled.cancel?.()
      return handled.answer
    })
    .catch(failure)
  return { answer, cancel: () => cancel() }
}

/** Read again from the request's text, where numbers still have all their digits. */
export function exactParams({ message }: ClientRequest): JsonObject {
  return objectOf(objectOf(parseExact(message.text)).params)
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

export function failure(error: unknown): RequestAnswer {
  const advice = error instanceof CheckFailure ? ` ${error.failure.next_step}` : ''
  return serverError(messageOf(error) + advice)
}
