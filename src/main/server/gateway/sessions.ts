import { hash, randomBytes } from 'node:crypto'

const REMEMBERED = 10_000
const NONCE_LENGTH = 24

function idFor(agentId: string, nonce: string): string {
  return nonce + hash('sha256', agentId + nonce).slice(0, 16)
}

/**
 * MCP sessions of the revisions before 2026-07-28. An id grants nothing, since the token does
 * that: it carries a checksum of its Agent, so it needs no storage and outlives a restart, which
 * most clients would not recover from by themselves.
 */
export class Sessions {
  readonly #ended = new Set<string>()

  issue(agentId: string): string {
    return idFor(agentId, randomBytes(NONCE_LENGTH / 2).toString('hex'))
  }

  isOpen(agentId: string, id: string): boolean {
    return id === idFor(agentId, id.slice(0, NONCE_LENGTH)) && !this.#ended.has(id)
  }

  end(id: string): void {
    this.#ended.add(id)
    const [oldest = id] = this.#ended
    if (this.#ended.size > REMEMBERED) this.#ended.delete(oldest)
  }
}
