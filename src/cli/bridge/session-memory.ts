import { announces, CHANGING_LISTS } from '../../mcp/capabilities.ts'
import { type JsonObject, listOf, objectOf, parseObject, textAt } from '../../mcp/json.ts'
import { type IdJson, notificationMessage, subscriptionMeta } from '../../mcp/messages.ts'
import { LIMITS } from '../../shared/limits.ts'
import type { BridgedRequest } from './message.ts'

export const INITIALIZED = 'notifications/initialized'

/** Sends a request of the bridge's own. Gives the message of its error, if it fails. */
type Ask = (method: string, paramsJson: string) => Promise<string | undefined>

/** Tells a client of all that may have changed while it could not be told. */
function changes(lists: readonly string[], uris: readonly unknown[], meta?: JsonObject): string[] {
  return [
    ...lists.map((list) =>
      notificationMessage(`notifications/${list}/list_changed`, meta && { _meta: meta }),
    ),
    ...uris.map((uri) =>
      notificationMessage('notifications/resources/updated', { uri, _meta: meta }),
    ),
  ]
}

/** What a modern client is told in place of a second acknowledgement of one subscription. */
export function changesMissedBy(subscription: IdJson, honoured: JsonObject): string[] {
  const lists = CHANGING_LISTS.filter((list) => honoured[`${list}ListChanged`] === true)
  return changes(lists, listOf(honoured.resourceSubscriptions), subscriptionMeta(subscription))
}

/** What a legacy client has settled with an engine, and so has to be settled again with the next. */
export class SessionMemory {
  #handshake: string | undefined
  #initialized = false
  /** The lists whose changes the client was promised news of. */
  #announced: string[] = []
  #logLevel: string | undefined
  readonly #subscribed = new Set<string>()
  #room: number = LIMITS.requestBytes

  get isEmpty(): boolean {
    return this.#handshake === undefined
  }

  noteInitialized(): void {
    this.#initialized = true
  }

  /** Takes note of a request that has succeeded. */
  note({ method, text }: BridgedRequest, answer: string): void {
    if (method === 'initialize') {
      const capabilities = objectOf(objectOf(parseObject(answer)?.result).capabilities)
      this.#handshake = textAt(text, ['params'])
      this.#announced = CHANGING_LISTS.filter((list) => announces(capabilities, list))
      this.#initialized = false
      this.#logLevel = undefined
      for (const uri of this.#subscribed) this.#subscribe(uri, false)
    } else if (method === 'logging/setLevel') this.#logLevel = textAt(text, ['params'])
    else if (method === 'resources/subscribe' || method === 'resources/unsubscribe') {
      const { uri } = objectOf(parseObject(text)?.params)
      if (typeof uri === 'string') this.#subscribe(uri, method === 'resources/subscribe')
    }
  }

  /** Settles it all again. Gives the message of the error if the handshake fails. */
  async restore(ask: Ask, tell: (text: string) => void): Promise<string | undefined> {
    const failure = await ask('initialize', this.#handshake ?? '{}')
    if (failure !== undefined) return failure
    if (this.#initialized) tell(notificationMessage(INITIALIZED))
    if (this.#logLevel) await ask('logging/setLevel', this.#logLevel)
    // One at a time, so that thousands of them stay within the engine's budget.
    for (const uri of this.#subscribed) await ask('resources/subscribe', JSON.stringify({ uri }))
    return undefined
  }

  changesMissed(): string[] {
    return changes(this.#announced, [...this.#subscribed])
  }

  #subscribe(uri: string, on: boolean): void {
    if (this.#subscribed.delete(uri)) this.#room += uri.length
    if (!on || uri.length > this.#room) return
    this.#subscribed.add(uri)
    this.#room -= uri.length
  }
}
