import {
  isJsonObject,
  type JsonObject,
  nestsDeeperThan,
  parseObject,
} from '../../../../../mcp/json.ts'
import type { IdJson } from '../../../../../mcp/messages.ts'
import { LIMITS } from '../../../../../shared/limits.ts'

/** Of each kind of oddity. A flood of them says no more than its start. */
const MOST_KEPT = 20

export interface Asked {
  id: IdJson
  method: string
  answered: boolean
  /** A reply with another id that came while this request was the latest. */
  stray?: Heard
  /** The HTTP status of its response. */
  status?: number | undefined
}

export interface Heard {
  text: string
  message: JsonObject
  /** The request that it answers, or else the latest one. */
  during: Asked | undefined
}

function messagesIn(text: string): unknown[] {
  if (!/^\s*[{[]/.test(text)) return []
  try {
    return [JSON.parse(text)].flat()
  } catch {
    return []
  }
}

function keep<Item>(items: Item[], item: Item): void {
  if (items.length < MOST_KEPT) items.push(item)
}

/**
 * Watches the wire for what the transport forgives or skips. Lint asks one thing at a time, so a
 * reply with a wrong id can be put down to its request.
 */
export class Transcript {
  readonly noise = { count: 0, first: '' }
  /** Replies whose id is wrong or missing, or that repeat an answer. */
  readonly strays: Heard[] = []
  /** The first answer of each kind to each method, and the first of each message of the server's. */
  readonly samples = new Map<string, Heard>()
  latest: Asked | undefined
  onStray: ((message: JsonObject) => void) | undefined
  readonly #asked = new Map<IdJson, Asked>()

  sent(text: string): void {
    const { id, method } = parseObject(text) ?? {}
    if (id === undefined || typeof method !== 'string') return
    this.latest = { id: JSON.stringify(id), method, answered: false }
    this.#asked.set(this.latest.id, this.latest)
  }

  received(text: string): void {
    // The transport refuses it, and the rules could not walk it.
    if (nestsDeeperThan(text, LIMITS.messageLevels)) return
    const messages = messagesIn(text)
    if (messages.length > 0 && messages.every((it) => this.#isMessage(it))) {
      for (const message of messages) this.#hear({ text, message, during: this.latest })
    } else if (this.noise.count++ === 0) this.noise.first = text
  }

  /** The first result that a request of this method got. */
  resultOf(method: string): unknown {
    return this.samples.get(`${method} true`)?.message.result
  }

  /** A log line may be JSON too, and even have a `method` or an `error`. */
  #isMessage(value: unknown): value is JsonObject {
    if (!isJsonObject(value)) return false
    return 'jsonrpc' in value || (('result' in value || 'error' in value) && !!this.#askedBy(value))
  }

  #askedBy({ id }: JsonObject): Asked | undefined {
    return typeof id === 'object' ? undefined : this.#asked.get(JSON.stringify(id))
  }

  #hear(heard: Heard): void {
    const { message } = heard
    if (typeof message.method === 'string') return this.#sample(message.method, heard)
    const asked = this.#askedBy(message)
    if (asked && !asked.answered) {
      asked.answered = true
      return this.#sample(`${asked.method} ${'result' in message}`, { ...heard, during: asked })
    }
    keep(this.strays, heard)
    if (this.latest && !this.latest.answered) this.latest.stray = heard
    this.onStray?.(message)
  }

  #sample(kind: string, heard: Heard): void {
    if (this.samples.size < 2 * MOST_KEPT && !this.samples.has(kind)) this.samples.set(kind, heard)
  }
}
