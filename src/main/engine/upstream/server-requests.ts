import { ERROR_CODE, METHOD_NOT_FOUND } from '../../../mcp/errors.ts'
import { onOneLine } from '../../../mcp/json.ts'
import {
  errorMessage,
  type IdJson,
  idJsonOf,
  resultMessage,
  type RpcNotification,
  type RpcRequest,
} from '../../../mcp/messages.ts'
import type { Method } from '../../../mcp/methods.ts'
import type { ClientAnswer } from '../../../mcp/questions.ts'
import { LIMITS } from '../../../shared/limits.ts'
import type { ServerListener } from './types.ts'

const PING: Method = 'ping'
const DECLINED: ClientAnswer = { error: METHOD_NOT_FOUND }

function internalError(message: string): ClientAnswer {
  return { error: { code: ERROR_CODE.internal, message } }
}

/** The requests that a server makes of us. Each gets one answer, unless the server withdraws it. */
export class ServerRequests {
  readonly #post: (body: string) => void
  readonly #open = new Map<IdJson, AbortController>()

  constructor(post: (body: string) => void) {
    this.#post = post
  }

  /** Offers the request to each listener in turn, and declines it if none takes it. */
  ask(request: RpcRequest, listeners: (ServerListener | undefined)[]): void {
    const { id, method } = request
    if (method === PING) return this.#answer(id, { resultJson: '{}' })
    if (this.#open.size >= LIMITS.openQuestions || this.#open.has(id)) {
      return this.#answer(id, internalError('Too many requests are waiting for an answer.'))
    }
    const withdrawal = new AbortController()
    for (const listener of listeners) {
      const answering = listener?.onRequest?.(request, withdrawal.signal)
      if (answering) return void this.#await(id, answering, withdrawal)
    }
    this.#answer(id, DECLINED)
  }

  withdraw({ params, text }: RpcNotification): void {
    const id = idJsonOf(params.requestId, text, 'params', 'requestId')
    this.#open.get(id)?.abort()
    this.#open.delete(id)
  }

  withdrawAll(): void {
    for (const withdrawal of this.#open.values()) withdrawal.abort()
    this.#open.clear()
  }

  async #await(
    id: IdJson,
    answering: Promise<ClientAnswer>,
    withdrawal: AbortController,
  ): Promise<void> {
    this.#open.set(id, withdrawal)
    // The cause may hold anything, and is not for the server to read.
    const answer = await answering.catch(() => internalError('The client could not answer.'))
    if (withdrawal.signal.aborted) return
    this.#open.delete(id)
    this.#answer(id, answer)
  }

  #answer(id: IdJson, answer: ClientAnswer): void {
    const body =
      'error' in answer ? errorMessage(id, answer.error) : resultMessage(id, answer.resultJson)
    this.#post(onOneLine(body))
  }
}
