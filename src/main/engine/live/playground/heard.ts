import type { JsonObject } from '../../../../mcp/json.ts'
import type { PlaygroundState, ServerLog } from '../../../../shared/contract/playground-session.ts'
import { KIB, LIMITS } from '../../../../shared/limits.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import { shortMasked } from '../calls/payloads.ts'
import type { News } from '../relay/client-ends.ts'

export interface HeardDeps {
  clock: Clock
  events: Events
  masker: Masker
}

type Subscription = PlaygroundState['subscriptions'][number]

const MOST_LOGS = 300
/** Longer data becomes a string that holds its start. */
const LOG_CHARACTERS = 8 * KIB

/** An update may name a part of the resource that was subscribed to. */
function covers(subscribed: string, uri: string): boolean {
  if (!uri.startsWith(subscribed)) return false
  return subscribed.endsWith('/') || /^(?:[/?#]|$)/.test(uri.slice(subscribed.length))
}

/** What one server has told the Playground: logs, and changes to its lists and resources. */
export class Heard {
  listsRevision = 0
  readonly logs: ServerLog[] = []
  readonly subscriptions = new Map<string, Subscription>()
  readonly #deps: HeardDeps

  constructor(deps: HeardDeps) {
    this.#deps = deps
  }

  take({ method, params = {} }: News, runId: string | null): void {
    if (method === 'notifications/message') this.#log(params, runId)
    else if (method === 'notifications/resources/updated') this.#updated(String(params.uri))
    else if (method.endsWith('/list_changed')) this.listsChanged()
  }

  listsChanged(): void {
    this.listsRevision++
    this.#deps.events.changed('playground')
  }

  #log({ level, logger, data = null }: JsonObject, runId: string | null): void {
    const { clock, events, masker } = this.#deps
    const name = (text: unknown): string | null =>
      typeof text === 'string' ? shortMasked(text, LIMITS.nameCharacters, masker) : null
    const json = JSON.stringify(data)
    this.logs.push({
      at: timestamp(clock.now()),
      run_id: runId,
      level: name(level) ?? 'info',
      logger: name(logger),
      data_json:
        json.length > LOG_CHARACTERS
          ? JSON.stringify(
              shortMasked(typeof data === 'string' ? data : json, LOG_CHARACTERS, masker),
            )
          : masker.maskJson(json),
    })
    if (this.logs.length > MOST_LOGS) this.logs.shift()
    events.changed('playground')
  }

  #updated(uri: string): void {
    const { clock, events } = this.#deps
    for (const [subscribed, subscription] of this.subscriptions) {
      if (!covers(subscribed, uri)) continue
      subscription.updates++
      subscription.updated_at = timestamp(clock.now())
      events.changed('playground')
    }
  }
}
