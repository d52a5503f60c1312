import type { EngineEvent, Topic } from '../../../shared/contract/events.ts'
import type { Log } from './log.ts'

/** Views learn of a change within this long; a stream of Calls costs them four reads a second. */
const SETTINGS_DELAY_MS = 15
const TRAFFIC_DELAY_MS = 250

/** Whether the topic changes with clients' use, and never changes what an Agent may do. */
export function isTraffic(topic: Topic): boolean {
  return (
    topic === 'calls' ||
    topic === 'wire' ||
    topic === 'sessions' ||
    topic === 'playground' ||
    topic === 'held'
  )
}

/** What the engine tells the window, the dashboard and the gateway. */
export class Events {
  /** Counts changes to anything but traffic, so that a snapshot can tell that it is still good. */
  revision = 0
  readonly #listeners = new Set<(event: EngineEvent) => void>()
  readonly #pending = new Set<Topic>()

  readonly #log: Log

  constructor(log: Log) {
    this.#log = log
  }

  readonly subscribe = (listener: (event: EngineEvent) => void): (() => void) => {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  emit(event: EngineEvent): void {
    for (const listener of this.#listeners) {
      try {
        listener(event)
      } catch (error) {
        // Events come from timers and sockets, where a throw would end the process.
        this.#log.error({ err: error }, 'A listener failed')
      }
    }
  }

  /** Changes are gathered and announced together. */
  changed(topic: Topic): void {
    const traffic = isTraffic(topic)
    if (!traffic) this.revision++
    if (this.#pending.has(topic)) return
    this.#pending.add(topic)
    setTimeout(this.#announce, traffic ? TRAFFIC_DELAY_MS : SETTINGS_DELAY_MS).unref()
  }

  readonly #announce = (): void => {
    const topics = [...this.#pending]
    this.#pending.clear()
    if (topics.length > 0) this.emit({ type: 'changed', topics })
  }
}

/**
 * How a service tells the floors above it that something happened. Listeners run at once, in the
 * order in which they were added, and a listener's throw reaches the service that emitted.
 */
export class Signal<Value = void, Result = void> {
  readonly #listeners: ((value: Value) => Result)[] = []

  /** A listener lasts as long as the service that it listens to. */
  on(listener: (value: Value) => Result): void {
    this.#listeners.push(listener)
  }

  /** Gives what each listener returned. */
  emit(value: Value): Result[] {
    return this.#listeners.map((listener) => listener(value))
  }
}
