import type { Database, Statement } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { SECOND } from '../../../../shared/time.ts'
import { firstIdAt } from './call-id.ts'

/** Issues Call ids that encode their start time and stay unique when the clock goes back. */
export class IdIssuer {
  readonly #isTaken: Statement<[number]>
  #last: number
  /** Up to here an id may be in use from before the clock went back. */
  #highest: number

  constructor(db: Database) {
    this.#isTaken = db.prepare('SELECT 1 FROM calls WHERE id = ?')
    this.#highest = db.prepare<[], number | null>('SELECT max(id) FROM calls').pluck().get() ?? 0
    this.#last = this.#highest
  }

  next(now: Instant): number {
    // A small step back is ridden out: Calls that are not yet committed may hold those ids.
    const wentBack = firstIdAt(now + SECOND) < this.#last
    let id = wentBack ? firstIdAt(now) : Math.max(firstIdAt(now), this.#last + 1)
    while (id <= this.#highest && this.#isTaken.get(id)) id++
    this.#highest = Math.max(this.#highest, id)
    return (this.#last = id)
  }
}
