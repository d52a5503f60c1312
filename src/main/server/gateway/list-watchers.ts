import { type IdJson, toolListChanged } from '../../../mcp/messages.ts'
import type { Responder } from './responder.ts'

interface Watcher {
  /** The MCP session of a legacy client's GET stream. */
  session?: string | undefined
  /** The id of a modern client's `subscriptions/listen`. */
  subscription?: IdJson
  end(): void
}

/** The streams on which one Agent's clients hear that its list has changed. */
export class ListWatchers {
  readonly #watchers = new Map<Responder, Watcher>()

  add(responder: Responder, watcher: Watcher): void {
    this.#watchers.set(responder, watcher)
    responder.footprint.onClose(() => this.#watchers.delete(responder))
  }

  /** A session is told once, on its newest stream. */
  announce(): void {
    const newest = new Map([...this.#watchers].map((entry) => [entry[1].session ?? entry, entry]))
    for (const [responder, { subscription }] of newest.values()) {
      responder.notify(toolListChanged(subscription))
    }
  }

  keepAlive(): void {
    for (const responder of this.#watchers.keys()) responder.keepAlive()
  }

  /** Ends the streams of one session, or all of them. */
  end(session?: string): void {
    for (const watcher of this.#watchers.values()) {
      if (session === undefined || watcher.session === session) watcher.end()
    }
  }
}
