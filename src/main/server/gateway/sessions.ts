import { hash, randomBytes } from 'node:crypto'

const REMEMBERED = 10_000
const RUN_LENGTH = 8
const NONCE_LENGTH = 32

function idFor(agentId: string, nonce: string): string {
  return nonce + hash('sha256', agentId + nonce).slice(0, 16)
}

function remember(ids: Set<string>, id: string): void {
  ids.add(id)
  const [oldest = id] = ids
  if (ids.size > REMEMBERED) ids.delete(oldest)
}

/**
 * MCP sessions of the revisions before 2026-07-28. An id grants nothing, since the token does
 * that: it carries a checksum of its Agent, so it needs no storage and outlives a restart, which
 * most clients would not recover from by themselves.
 */
export class Sessions {
  /** Starts each id that this run of the engine issues. */
  readonly #run = randomBytes(RUN_LENGTH / 2).toString('hex')
  readonly #ended = new Set<string>()
  /** The Agent of each id that was found genuine, which spares the next request its hashing. */
  readonly #verified = new Map<string, string>()
  readonly #returned = new Set<string>()

  issue(agentId: string): string {
    return idFor(agentId, this.#run + randomBytes((NONCE_LENGTH - RUN_LENGTH) / 2).toString('hex'))
  }

  isOpen(agentId: string, id: string): boolean {
    if (this.#verified.get(id) === agentId) return true
    if (id !== idFor(agentId, id.slice(0, NONCE_LENGTH)) || this.#ended.has(id)) return false
    if (this.#verified.size >= REMEMBERED) this.#verified.clear()
    this.#verified.set(id, agentId)
    return true
  }

  /** True once for a session from before a restart, which heard of no change meanwhile. */
  hasReturned(id: string): boolean {
    if (id.startsWith(this.#run) || this.#returned.has(id)) return false
    remember(this.#returned, id)
    return true
  }

  end(id: string): void {
    this.#verified.delete(id)
    remember(this.#ended, id)
  }
}
