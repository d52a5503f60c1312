import type { ChangingList } from '../../../../mcp/capabilities.ts'
import { type JsonObject, objectOf } from '../../../../mcp/json.ts'
import { type IdJson, notificationMessage, subscriptionMeta } from '../../../../mcp/messages.ts'
import type { News } from '../../../engine/live/relay/client-ends.ts'
import type { Responder } from '../transport/responder.ts'

/** What a modern client's `subscriptions/listen` is to hear. */
export interface Subscription {
  id: IdJson
  lists: readonly ChangingList[]
  /** By the id of the Source that has them. */
  uris: ReadonlyMap<string, readonly string[]>
  taskIds: readonly string[]
  /** Nothing may come before the acknowledgement. */
  isAcknowledged: boolean
  /** Says that the gateway has ended it. */
  end(): void
}

export function newsMessage({ method, params }: News, meta?: JsonObject): string {
  if (!meta) return notificationMessage(method, params)
  return notificationMessage(method, { ...params, _meta: { ...objectOf(params?._meta), ...meta } })
}

/** Where one client hears what belongs to no request. */
export class Streams {
  /** A legacy client's GET streams, or a bridge's socket. */
  readonly #plain = new Set<Responder>()
  readonly #subscriptions = new Map<Responder, Subscription>()
  /** Clients without a session cannot be told apart, so each of their streams is told. */
  readonly #tellsEach: boolean

  constructor(tellsEach: boolean) {
    this.#tellsEach = tellsEach
  }

  get isEmpty(): boolean {
    return this.#plain.size + this.#subscriptions.size === 0
  }

  get newest(): Responder | undefined {
    return [...this.#plain].at(-1)
  }

  add(responder: Responder, subscription?: Subscription): void {
    if (subscription) this.#subscriptions.set(responder, subscription)
    else this.#plain.add(responder)
  }

  remove(responder: Responder): void {
    this.#plain.delete(responder)
    this.#subscriptions.delete(responder)
  }

  subscriptions(): Subscription[] {
    return [...this.#subscriptions.values()]
  }

  /** For a legacy client. */
  tell(news: News): void {
    const message = newsMessage(news)
    if (this.#tellsEach) for (const responder of this.#plain) responder.notify(message)
    else this.newest?.notify(message)
  }

  /** For a modern client, on each subscription that asked for it. */
  tellSubscribers(news: News, wants: (subscription: Subscription) => boolean): void {
    for (const [responder, subscription] of this.#subscriptions) {
      if (subscription.isAcknowledged && wants(subscription))
        responder.notify(newsMessage(news, subscriptionMeta(subscription.id)))
    }
  }

  keepAlive(): void {
    for (const responder of this.#plain) responder.keepAlive()
  }

  end(): void {
    for (const subscription of this.subscriptions()) subscription.end()
    for (const responder of this.#plain) responder.end()
  }
}
