import type { Events } from './events.ts'

type Part = 'store' | 'keychain' | 'telemetry' | 'team'

export interface Trouble {
  message: string
  nextStep: string
}

/** What is wrong with Toolwatch itself, by the part that has the trouble. Status shows it. */
export class Troubles {
  readonly #events: Events
  readonly #current = new Map<Part, Trouble>()

  constructor(events: Events) {
    this.#events = events
  }

  all(): [part: Part, trouble: Trouble][] {
    return [...this.#current]
  }

  /** Undefined says that the part works again. */
  set(part: Part, trouble: Trouble | undefined): void {
    if (this.#current.get(part)?.message === trouble?.message) return
    if (trouble) this.#current.set(part, trouble)
    else this.#current.delete(part)
    this.#events.changed('settings')
  }
}
