import { randomBytes } from 'node:crypto'
import { memberText } from '../../../../mcp/json.ts'
import { type IdJson, notificationMessage, requestMessage } from '../../../../mcp/messages.ts'
import { type ClientAnswer, type Question, questionIn } from '../../../../mcp/questions.ts'
import type { Responder } from '../transport/responder.ts'

interface OpenQuestion {
  message: string
  /** Undefined while there has been no stream to send it on. */
  sentOn: Responder | undefined
  resolve(answer: ClientAnswer): void
}

/** The requests that the gateway makes of one legacy client on its servers' behalf. */
export class ClientQuestions {
  readonly #stream: () => Responder | undefined
  readonly #open = new Map<IdJson, OpenQuestion>()
  /** With no stream, the latest request's response. Its server may hold that request for an answer. */
  #latest: Responder | undefined

  /** `stream` gives where the client hears what belongs to no request, if it can by now. */
  constructor(stream: () => Responder | undefined) {
    this.#stream = stream
  }

  /** `during` is the response of the request that it belongs to. */
  ask(question: Question, withdrawn: AbortSignal, during?: Responder): Promise<ClientAnswer> {
    const { method, params } = questionIn('legacy', question)
    // Random, so that a late answer to an earlier engine's question cannot be taken for this one's.
    const requestId = randomBytes(9).toString('base64url')
    const id = JSON.stringify(requestId)
    const message = requestMessage(id, method, JSON.stringify(params))
    return new Promise((resolve) => {
      const sentOn = [during, this.#stream(), this.#latest].find((it) => it?.send(message))
      const open = { message, sentOn, resolve }
      this.#open.set(id, open)
      withdrawn.addEventListener('abort', () => {
        if (!this.#open.delete(id) || !open.sentOn) return
        const cancellation = notificationMessage('notifications/cancelled', { requestId })
        if (!open.sentOn.send(cancellation)) this.#stream()?.send(cancellation)
      })
    })
  }

  /** Sends the questions that were waiting for a stream. */
  flush(responder = this.#stream()): void {
    this.#latest = this.#stream() ? undefined : responder
    if (this.#open.size === 0) return
    for (const open of this.#open.values()) {
      if (!open.sentOn && responder?.send(open.message)) open.sentOn = responder
    }
  }

  hear(id: IdJson, text: string): void {
    const open = this.#open.get(id)
    if (!open) return
    this.#open.delete(id)
    const resultJson = memberText(text, 'result')
    open.resolve(resultJson ? { resultJson } : { error: memberText(text, 'error') ?? '{}' })
  }
}
