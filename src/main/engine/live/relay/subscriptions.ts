import { eraOf } from '../../../../mcp/eras.ts'
import { isJsonObject, type JsonObject } from '../../../../mcp/json.ts'
import { isLoggedAt } from '../../../../mcp/logs.ts'
import type { RpcNotification } from '../../../../mcp/messages.ts'
import type { Method } from '../../../../mcp/methods.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import type { Cancel, Clock } from '../../base/clock.ts'
import { turns, within } from '../../base/pacing.ts'
import { keepOpen } from '../../upstream/reconnect.ts'
import type { Delivery, Greeting, RequestInFlight, Upstream } from '../../upstream/types.ts'

interface Wanted {
  /** The URIs that the lease's clients have subscribed to. */
  uris(): Set<string>
  onUpdate(notification: RpcNotification): void
}

/** What one server has been asked to report, in its era: changes to resources, and logs. */
export class Subscriptions {
  readonly #upstream: Upstream
  readonly #clock: Clock
  readonly #wanted: Wanted
  readonly #inTurn = turns()
  /** The session with the server that the fields below are about. */
  #greeting: Greeting | undefined
  #uris = new Set<string>()
  #level: string | undefined
  #stopListening: Cancel | undefined

  constructor(upstream: Upstream, clock: Clock, wanted: Wanted) {
    this.#upstream = upstream
    this.#clock = clock
    this.#wanted = wanted
  }

  /** Whether a legacy server would have to be told before it logs at this level. */
  lacksLevel(level: string): boolean {
    const greeting = this.#current()
    if (!greeting) return true
    if (eraOf(greeting.revision) === 'modern' || !isJsonObject(greeting.capabilities.logging)) {
      return false
    }
    return this.#level === undefined || !isLoggedAt(this.#level, level)
  }

  setLevel(level: string): Promise<Delivery> {
    this.#current()
    this.#level = level
    return this.#request('logging/setLevel', { level }).delivery
  }

  /** Makes a connected server's subscriptions those that are wanted. Gives its last answer. */
  settle(): Promise<Delivery | undefined> {
    return this.#inTurn(async () => {
      const greeting = this.#current()
      const wanted = this.#wanted.uris()
      if (!greeting || wanted.symmetricDifference(this.#uris).size === 0) return undefined
      return eraOf(greeting.revision) === 'modern' ? this.#listen(wanted) : this.#subscribe(wanted)
    })
  }

  stop(): void {
    this.#stopListening?.()
    this.#stopListening = undefined
  }

  /** A new process or session of the server knows nothing of what the last was asked. */
  #current(): Greeting | undefined {
    const { greeting } = this.#upstream
    if (greeting === this.#greeting) return greeting
    this.stop()
    this.#uris = new Set()
    this.#level = undefined
    return (this.#greeting = greeting)
  }

  #request(method: Method, params: JsonObject): RequestInFlight {
    const paramsJson = JSON.stringify(params)
    return this.#upstream.request({ method, paramsJson, idleMs: LIMITS.checkMs })
  }

  async #subscribe(wanted: Set<string>): Promise<Delivery | undefined> {
    const uris = this.#uris
    let last: Delivery | undefined
    for (const uri of uris.difference(wanted)) {
      uris.delete(uri)
      last = await this.#request('resources/unsubscribe', { uri }).delivery
    }
    for (const uri of wanted.difference(uris)) {
      last = await this.#request('resources/subscribe', { uri }).delivery
      if (last.kind === 'result') uris.add(uri)
    }
    return last
  }

  /** The new stream stands before the old one closes, so that no update falls between them. */
  async #listen(wanted: Set<string>): Promise<Delivery | undefined> {
    const stopOld = this.#stopListening
    const standing = Promise.withResolvers<Delivery | undefined>()
    let flight: RequestInFlight | undefined
    const stop = keepOpen(this.#clock, (again) => {
      if (wanted.size === 0 || !this.#upstream.connected) return standing.resolve(undefined)
      flight = this.#upstream.request({
        method: 'subscriptions/listen',
        paramsJson: JSON.stringify({ notifications: { resourceSubscriptions: [...wanted] } }),
        idleMs: Infinity,
        listener: {
          onNotification: (notification) => {
            stopOld?.()
            standing.resolve(undefined)
            this.#wanted.onUpdate(notification)
          },
        },
      })
      void flight.delivery.then((delivery) => {
        standing.resolve(delivery)
        if (delivery.kind !== 'rpc_error') again()
      })
    })
    this.#uris = wanted
    this.#stopListening = () => {
      stop()
      flight?.cancel()
    }
    const refusal = await within(this.#clock, LIMITS.checkMs, standing.promise)
    stopOld?.()
    return refusal
  }
}
