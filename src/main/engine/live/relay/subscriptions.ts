import { eraOf } from '../../../../mcp/eras.ts'
import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { isJsonObject, type JsonObject, listOf, objectOf } from '../../../../mcp/json.ts'
import { isLoggedAt } from '../../../../mcp/logs.ts'
import type { RpcNotification } from '../../../../mcp/messages.ts'
import type { Method } from '../../../../mcp/methods.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { SECOND } from '../../../../shared/time.ts'
import { type Cancel, type Clock, systemClock } from '../../base/clock.ts'
import { turns, within } from '../../base/pacing.ts'
import { keepOpen } from '../../upstream/reconnect.ts'
import type { Delivery, Greeting, RequestInFlight, Upstream } from '../../upstream/types.ts'

interface Wanted {
  /** The URIs that the lease's clients have subscribed to. */
  uris(): Set<string>
  onUpdate(notification: RpcNotification): void
}

/** What a server said of each URI that it had to be asked about. */
export type UriAnswers = Map<string, Delivery>

const ACKNOWLEDGED: Method = 'notifications/subscriptions/acknowledged'
const NOT_HONOURED: Delivery = {
  kind: 'rpc_error',
  code: ERROR_CODE.invalidParams,
  message: 'The server did not agree to report changes of this resource.',
}

function answersFor(uris: Set<string>, delivery: Delivery): UriAnswers {
  return new Map([...uris].map((uri) => [uri, delivery]))
}

/** What one server has been asked to report, in its era: changes to resources, and logs. */
export class Subscriptions {
  /** Set until the server has answered the latest level, or has had a second to. */
  settingLevel: Promise<unknown> | undefined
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
    const { delivery } = this.#request('logging/setLevel', { level })
    const setting = within(systemClock, SECOND, delivery).then(() => {
      if (this.settingLevel === setting) this.settingLevel = undefined
    })
    this.settingLevel = setting
    return delivery
  }

  /** Makes a connected server's subscriptions those that are wanted. */
  settle(): Promise<UriAnswers> {
    return this.#inTurn(async () => {
      const greeting = this.#current()
      const wanted = this.#wanted.uris()
      if (!greeting || wanted.symmetricDifference(this.#uris).size === 0) return new Map()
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

  async #subscribe(wanted: Set<string>): Promise<UriAnswers> {
    const uris = this.#uris
    const answers: UriAnswers = new Map()
    for (const uri of uris.difference(wanted)) {
      uris.delete(uri)
      answers.set(uri, await this.#request('resources/unsubscribe', { uri }).delivery)
    }
    for (const uri of wanted.difference(uris)) {
      const answer = await this.#request('resources/subscribe', { uri }).delivery
      answers.set(uri, answer)
      if (answer.kind === 'result') uris.add(uri)
    }
    return answers
  }

  /** The old stream closes only once the new one stands, so that no update falls between them. */
  async #listen(wanted: Set<string>): Promise<UriAnswers> {
    const before = this.#uris
    const { standing, stop } = this.#openStream(wanted)
    const said = (await within(this.#clock, LIMITS.checkMs, standing)) ?? wanted
    const isRefused = !(said instanceof Set) && said.kind === 'rpc_error'
    // The server's session may have ended meanwhile, and the next one is settled anew.
    if (isRefused || !this.#current() || this.#uris !== before) stop()
    else {
      this.stop()
      this.#stopListening = stop
      this.#uris = said instanceof Set ? said : wanted
    }
    return said instanceof Set
      ? answersFor(wanted.difference(said), NOT_HONOURED)
      : answersFor(wanted.difference(before), said)
  }

  /** `standing` gives the URIs that the server agreed to, or how the stream ended before that. */
  #openStream(wanted: Set<string>): { standing: Promise<Set<string> | Delivery>; stop: Cancel } {
    const { promise: standing, resolve } = Promise.withResolvers<Set<string> | Delivery>()
    let flight: RequestInFlight | undefined
    const stopOpening = keepOpen(this.#clock, (again) => {
      if (wanted.size === 0 || !this.#upstream.connected) return resolve(wanted)
      flight = this.#upstream.request({
        method: 'subscriptions/listen',
        paramsJson: JSON.stringify({ notifications: { resourceSubscriptions: [...wanted] } }),
        idleMs: Infinity,
        listener: {
          onNotification: (notification) => {
            if (notification.method === ACKNOWLEDGED) {
              const agreed = objectOf(notification.params.notifications).resourceSubscriptions
              return resolve(wanted.intersection(new Set(listOf(agreed))))
            }
            resolve(wanted)
            this.#wanted.onUpdate(notification)
          },
        },
      })
      void flight.delivery.then((delivery) => {
        resolve(delivery)
        if (delivery.kind !== 'rpc_error') again()
      })
    })
    const stop = (): void => {
      stopOpening()
      flight?.cancel()
    }
    return { standing, stop }
  }
}
