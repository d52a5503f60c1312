import { networkInterfaces } from 'node:os'
import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { SECOND } from '../../../../shared/time.ts'
import type { Cancel, Clock } from '../../base/clock.ts'
import { Signal } from '../../base/events.ts'
import type { Log } from '../../base/log.ts'

interface HeartbeatDeps {
  db: Database
  clock: Clock
  log: Log
}

const BEAT_MS = 15 * SECOND

/** Wall time that moved this far between two beats means sleep, or a changed clock. */
const GAP_MS = 3 * BEAT_MS

function addresses(): string[] {
  try {
    return Object.values(networkInterfaces()).flatMap((list = []) => list.map((one) => one.address))
  } catch {
    // A sandbox or a hardened service may forbid the question.
    return []
  }
}

/** Records when the engine runs, and notices waking and a returning network without Electron. */
export class Heartbeat {
  readonly woke = new Signal()
  readonly networkReturned = new Signal()
  readonly #deps: HeartbeatDeps
  #awakeSince: Instant
  #lastBeat: Instant
  #uptimeId: number | bigint | undefined
  #addresses: string[] = []
  #cancel: Cancel | undefined

  constructor(deps: HeartbeatDeps) {
    this.#deps = deps
    this.#awakeSince = this.#lastBeat = deps.clock.now()
  }

  start(): void {
    this.#addresses = addresses()
    this.#beat()
  }

  stop(): void {
    if (!this.#cancel) return
    this.#cancel()
    this.#cancel = undefined
    if (!this.#slept()) this.#record()
  }

  /** Tests for a sleep now, because a request can arrive after waking and before the next beat. */
  awakeSince(): Instant {
    if (this.#cancel && this.#slept()) this.wake()
    return this.#awakeSince
  }

  wake(): void {
    if (!this.#cancel) return
    if (this.#slept()) this.#uptimeId = undefined
    this.#awakeSince = this.#lastBeat = this.#deps.clock.now()
    this.#record()
    this.woke.emit()
  }

  #slept(): boolean {
    return Math.abs(this.#deps.clock.now() - this.#lastBeat) > GAP_MS
  }

  readonly #beat = (): void => {
    const before = this.#addresses
    this.#addresses = addresses()
    if (this.#slept()) this.wake()
    else if (this.#addresses.some((one) => !before.includes(one))) this.networkReturned.emit()
    this.#lastBeat = this.#deps.clock.now()
    this.#record()
    this.#cancel = this.#deps.clock.after(BEAT_MS, this.#beat)
  }

  #record(): void {
    const { db, clock, log } = this.#deps
    const now = clock.now()
    try {
      this.#uptimeId ??= db
        .prepare('INSERT INTO uptime (since, until) VALUES (?, ?)')
        .run(now, now).lastInsertRowid
      db.prepare('UPDATE uptime SET until = max(until, ?) WHERE id = ?').run(now, this.#uptimeId)
    } catch (error) {
      log.warn({ err: error }, 'Could not record uptime')
    }
  }
}
