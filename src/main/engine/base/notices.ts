import { LRUCache } from 'lru-cache'
import type { Events } from './events.ts'

const REMEMBERED = 1000

interface Notice {
  /** Names the thing that happened: the same key is never announced twice. */
  key: string
  title: string
  body: string
  route: string
  /** True when the user has asked not to hear of what this is about. */
  muted?: boolean | undefined
}

/** What deserves a desktop notification. */
export class Notices {
  readonly #events: Events
  readonly #raised = new LRUCache<string, true>({ max: REMEMBERED })

  constructor(events: Events) {
    this.#events = events
  }

  raise({ key, muted, ...notice }: Notice): void {
    if (muted || this.#raised.has(key)) return
    this.#raised.set(key, true)
    this.#events.emit({ type: 'notice', ...notice })
  }
}
