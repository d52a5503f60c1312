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
  readonly #raised = new Set<string>()

  constructor(events: Events) {
    this.#events = events
  }

  raise({ key, muted, ...notice }: Notice): void {
    if (muted || this.#raised.has(key)) return
    this.#raised.add(key)
    const [oldest = key] = this.#raised
    if (this.#raised.size > REMEMBERED) this.#raised.delete(oldest)
    this.#events.emit({ type: 'notice', ...notice })
  }
}
