import { randomBytes } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { KIB, LIMITS } from '../../../../shared/limits.ts'
import type { Clock } from '../../../engine/base/clock.ts'
import type { RequestAnswer } from '../transport/responder.ts'

const ENTRY_BYTES = 4 * KIB

function bytesOf(answer: RequestAnswer): number {
  if ('error' in answer) return JSON.stringify(answer.error).length
  return [answer.result].flat().reduce((sum, part) => sum + part.length, 0)
}

/**
 * The unguessable names that one Agent's clients come back with. What has ended is kept for a
 * while, so that its answer can be fetched, and the oldest goes first when there is too much.
 */
export class Handles<Held> {
  readonly #clock: Clock
  readonly #running = new Map<string, Held>()
  readonly #ended = new LRUCache<string, { held: Held; until: number }>({
    maxSize: LIMITS.unfetchedBytes,
  })

  constructor(clock: Clock) {
    this.#clock = clock
  }

  issue(held: Held): string {
    const handle = randomBytes(24).toString('base64url')
    this.#running.set(handle, held)
    return handle
  }

  get(handle: unknown): Held | undefined {
    if (typeof handle !== 'string') return undefined
    const ended = this.#ended.get(handle)
    if (!ended) return this.#running.get(handle)
    if (this.#clock.elapsed() < ended.until) return ended.held
    this.drop(handle)
    return undefined
  }

  all(): Held[] {
    const handles = [...this.#ended.rkeys(), ...this.#running.keys()]
    return handles.flatMap((handle) => this.get(handle) ?? [])
  }

  /** Its work has ended with this answer. The handle lasts `until`, by the clock's `elapsed`. */
  keep(handle: string, answer: RequestAnswer, until: number, moreBytes = 0): void {
    const held = this.#running.get(handle)
    if (!held) return
    this.#running.delete(handle)
    const size = ENTRY_BYTES + bytesOf(answer) + moreBytes
    this.#ended.set(handle, { held, until }, { size })
  }

  drop(handle: string): void {
    this.#running.delete(handle)
    this.#ended.delete(handle)
  }
}
