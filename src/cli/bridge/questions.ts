import { ERROR_CODE, type RpcError } from '../../mcp/errors.ts'
import { parseExact } from '../../mcp/json.ts'
import { errorMessage, type IdJson, notificationMessage } from '../../mcp/messages.ts'

const CLIENT_GONE: RpcError = {
  code: ERROR_CODE.internal,
  message: 'The client has closed its connection.',
}

/** The requests that the engine has sent to the client, and that it has not answered. */
export class BridgedQuestions {
  readonly #open = new Set<IdJson>()
  readonly #toEngine: (text: string) => void
  readonly #toClient: (text: string) => void
  #canBeAnswered = true

  constructor(toEngine: (text: string) => void, toClient: (text: string) => void) {
    this.#toEngine = toEngine
    this.#toClient = toClient
  }

  ask(id: IdJson, text: string): void {
    if (!this.#canBeAnswered) return this.#toEngine(errorMessage(id, CLIENT_GONE))
    this.#open.add(id)
    this.#toClient(text)
  }

  /** An answer that nobody waits for any more is dropped. */
  answer(id: IdJson, text: string): void {
    if (this.#open.delete(id)) this.#toEngine(text)
  }

  /** The engine has told the client so itself. */
  withdrawn(id: IdJson): void {
    this.#open.delete(id)
  }

  /** The engine that asked has gone, so the client can close its dialogs. */
  cancelAll(): void {
    for (const id of this.#open) {
      const params = { requestId: parseExact(id), reason: 'The connection to Toolwatch ended.' }
      this.#toClient(notificationMessage('notifications/cancelled', params))
    }
    this.#open.clear()
  }

  /** The client's input has ended, so no answer can come, now or later. */
  refuseAll(): void {
    this.#canBeAnswered = false
    for (const id of this.#open) this.answer(id, errorMessage(id, CLIENT_GONE))
  }
}
