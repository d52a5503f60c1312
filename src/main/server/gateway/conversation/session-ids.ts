import { hash, randomBytes } from 'node:crypto'
import { LRUCache } from 'lru-cache'

const REMEMBERED = 10_000
const RUN_LENGTH = 8
const NONCE_LENGTH = 32

function idFor(agentId: string, nonce: string): string {
  return nonce + hash('sha256', agentId + nonce).slice(0, 16)
}

function recentIds<Value extends string | true>(): LRUCache<string, Value> {
  return new LRUCache<string, Value>({ maxSize: REMEMBERED, sizeCalculation: () => 1 })
}

/**
 * The ids of legacy clients' MCP sessions. An id grants nothing, since the token does
 * that: it carries a checksum of its Agent, so it needs no storage and outlives a restart, which
 * most clients would not recover from by themselves.
 */
export class SessionIds {
  /** Starts each id that this run of the engine issues. */
  readonly #run = randomBytes(RUN_LENGTH / 2).toString('hex')
  readonly #ended = recentIds<true>()
  /** The Agent of each id that was found genuine, which spares the next request its hashing. */
  readonly #verified = recentIds<string>()
  readonly #returned = recentIds<true>()

  issue(agentId: string): string {
    return idFor(agentId, this.#run + randomBytes((NONCE_LENGTH - RUN_LENGTH) / 2).toString('hex'))
  }

  isOpen(agentId: string, id: string): boolean {
    if (this.#verified.get(id) === agentId) return true
    if (id !== idFor(agentId, id.slice(0, NONCE_LENGTH)) || this.#ended.has(id)) return false
    this.#verified.set(id, agentId)
    return true
  }

  /** True once for a session from before a restart, which heard of no change meanwhile. */
  hasReturned(id: string): boolean {
    if (id.startsWith(this.#run) || this.#returned.has(id)) return false
    this.#returned.set(id, true)
    return true
  }

  end(id: string): void {
    this.#verified.delete(id)
    this.#ended.set(id, true)
  }
}
