import type { IdJson } from '../../mcp/messages.ts'
import { SECOND } from '../../shared/time.ts'
import type { BridgedRequest } from './message.ts'

/** How long a request waits for an engine that will take it. */
const PATIENCE_MS = 45 * SECOND

/** A request or a notification that the bridge holds. */
export interface Parcel {
  readonly text: string
  /** Undefined for a notification. */
  readonly request: BridgedRequest | undefined
  readonly method: string
  readonly arrival: number
  /** Only for a request of the bridge's own, whose answer the client never sees. */
  readonly onAnswer: ((text: string) => void) | undefined
  /** Its line on the connection. Undefined while it waits. */
  line: number | undefined
  giveUpAt: number | undefined
  /** A subscription that has begun. It outlasts any wait, and is no reason to start an engine. */
  acknowledged: boolean
}

/** The requests that have no answer yet, and the messages that wait for an engine, in their order. */
export class Backlog {
  readonly #open = new Map<IdJson, Parcel>()
  #waiting: Parcel[] = []
  #arrivals = 0
  /** How many more characters may be held. */
  #room: number

  constructor(room: number) {
    this.#room = room
  }

  get room(): number {
    return this.#room
  }

  get waiting(): readonly Parcel[] {
    return this.#waiting
  }

  get(id: IdJson): Parcel | undefined {
    return this.#open.get(id)
  }

  requests(): Parcel[] {
    return [...this.#open.values()]
  }

  add(
    message: BridgedRequest | Pick<Parcel, 'text' | 'method'>,
    onAnswer?: Parcel['onAnswer'],
  ): void {
    const request = 'id' in message ? message : undefined
    const parcel: Parcel = {
      text: message.text,
      request,
      method: message.method,
      arrival: ++this.#arrivals,
      onAnswer,
      line: undefined,
      giveUpAt: undefined,
      acknowledged: false,
    }
    if (request) this.#open.set(request.id, parcel)
    this.#room -= parcel.text.length
    this.#waiting.push(parcel)
  }

  /** Offers each waiting parcel to `send`, which gives its line, or undefined to leave it waiting. */
  sendWaiting(send: (parcel: Parcel) => number | undefined): void {
    this.#waiting = this.#waiting.filter((parcel) => {
      parcel.line = send(parcel)
      if (parcel.line === undefined) return true
      if (!parcel.request) this.#room += parcel.text.length
      return false
    })
  }

  /** Makes a request that was sent wait again, in its old place. */
  putBack(parcel: Parcel): void {
    parcel.line = undefined
    const before = this.#waiting.findLastIndex(({ arrival }) => arrival < parcel.arrival)
    this.#waiting.splice(before + 1, 0, parcel)
  }

  /** Whether a request has waited for too long. Its wait is counted from the first time of asking. */
  isOverdue(parcel: Parcel): boolean {
    return !parcel.acknowledged && Date.now() > (parcel.giveUpAt ??= Date.now() + PATIENCE_MS)
  }

  remove(parcel: Parcel): void {
    if (parcel.request) this.#open.delete(parcel.request.id)
    if (parcel.line === undefined) this.#waiting.splice(this.#waiting.indexOf(parcel), 1)
    this.#room += parcel.text.length
  }
}
