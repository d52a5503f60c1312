import type { ServerResponse } from 'node:http'
import { MIB } from '../../../shared/limits.ts'
import type { Cancel } from '../../engine/base/clock.ts'
import type { Release } from './byte-budget.ts'
import type { Footprint } from './footprint.ts'

/** A Buffer here is shared by many answers, and costs none of them anything. */
export type TextPart = string | Buffer

/** Written one at a time, so that a client that reads slowly can be told from one that has stopped. */
const PIECE_BYTES = 2 * MIB

function piecesOf(part: TextPart): TextPart[] {
  if (part.length <= PIECE_BYTES) return [part]
  const bytes = typeof part === 'string' ? Buffer.from(part) : part
  return Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, at) =>
    bytes.subarray(at * PIECE_BYTES, (at + 1) * PIECE_BYTES),
  )
}

/** The part of one response that its client has not read yet. */
export class Outbox {
  readonly #res: ServerResponse
  readonly #footprint: Footprint
  readonly #queue: TextPart[] = []
  readonly #releases: Release[] = []
  #writing = false
  #ending = false
  /** Of the text in the queue. */
  #encoding: 'utf8' | 'latin1' = 'utf8'
  /** Counted in rounds of the timer, so that time for which the engine was suspended is not. */
  #stalledMs = 0
  #cancelTimer: Cancel | undefined

  constructor(res: ServerResponse, footprint: Footprint) {
    this.#res = res
    this.#footprint = footprint
    footprint.onClose(() => this.#clear())
  }

  get isEmpty(): boolean {
    return !this.#writing
  }

  /** Takes room for bytes that are about to be sent. False when the Agent has none. */
  reserve(bytes: number): boolean {
    const { budgets, agentId } = this.#footprint
    const release = budgets.unread.take(agentId, bytes)
    if (release) this.#releases.push(release)
    return release !== undefined
  }

  /** Parts that are all ASCII are copied to the socket rather than encoded, which is much faster. */
  send(parts: readonly TextPart[], isLast: boolean, isAscii = false): void {
    this.#encoding = isAscii && (!this.#writing || this.#encoding === 'latin1') ? 'latin1' : 'utf8'
    this.#queue.push(...parts.flatMap(piecesOf))
    this.#ending = isLast
    if (this.#writing) return
    this.#watch()
    this.#write()
  }

  #write(): void {
    const res = this.#res
    const queue = this.#queue
    this.#writing = true
    res.cork()
    let room = PIECE_BYTES
    for (let piece = queue.shift(); piece !== undefined; piece = queue.shift()) {
      room -= piece.length
      const enough = room <= 0 || queue.length === 0
      res.write(piece, this.#encoding, enough ? this.#written : undefined)
      if (enough) break
    }
    if (this.#ending && queue.length === 0) res.end()
    else res.uncork()
  }

  readonly #written = (): void => {
    this.#stalledMs = 0
    if (this.#queue.length > 0) this.#write()
    else this.#clear()
  }

  /** Cuts off a client that has stopped reading: soon if its Agent needs the room, else late. */
  #watch(): void {
    const { budgets, agentId, clock } = this.#footprint
    const { stalledMs, unreadMs } = budgets.limits
    this.#cancelTimer = clock.after(stalledMs, () => {
      const patience = budgets.unread.isTight(agentId) ? stalledMs : unreadMs
      if (this.#stalledMs >= patience) return void this.#res.req.socket.destroy()
      this.#stalledMs += stalledMs
      this.#watch()
    })
  }

  #clear(): void {
    this.#writing = false
    this.#queue.length = 0
    this.#cancelTimer?.()
    for (const release of this.#releases.splice(0)) release()
  }
}
