/** Gives bytes back to their budget. Only its first call counts. */
export type Release = () => void

/** An Agent may hold this part of what the others leave, so some room is always left for the next. */
const SHARE = 3 / 4

/** A number of bytes that Agents take from and give back. */
export class ByteBudget {
  readonly #total: number
  readonly #held = new Map<string, number>()
  readonly #watchers = new Set<() => void>()
  #used = 0

  constructor(total: number) {
    this.#total = total
  }

  /**
   * Undefined when the Agent has no room. What is larger than any share counts as a whole share,
   * and an Agent that holds nothing may take whatever is free, so no request waits for ever.
   */
  take(agentId: string, wanted: number): Release | undefined {
    let bytes = Math.min(wanted, Math.floor(this.#total * SHARE))
    const held = this.#heldBy(agentId)
    const fits =
      held === 0 ? this.#used + bytes < this.#total : held + bytes <= this.#shareOf(agentId)
    if (!fits) return undefined
    this.#add(agentId, bytes)
    return () => {
      this.#add(agentId, -bytes)
      bytes = 0
      for (const watcher of this.#watchers) watcher()
    }
  }

  /** Whether the Agent holds over half of its share. */
  isTight(agentId: string): boolean {
    return this.#heldBy(agentId) > this.#shareOf(agentId) / 2
  }

  /** Calls `watcher` whenever bytes are given back, after those that began to watch earlier. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher)
    return () => void this.#watchers.delete(watcher)
  }

  #heldBy(agentId: string): number {
    return this.#held.get(agentId) ?? 0
  }

  #shareOf(agentId: string): number {
    return (this.#total - this.#used + this.#heldBy(agentId)) * SHARE
  }

  #add(agentId: string, bytes: number): void {
    this.#held.set(agentId, this.#heldBy(agentId) + bytes)
    this.#used += bytes
  }
}
