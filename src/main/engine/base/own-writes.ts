import { LRUCache } from 'lru-cache'
import { SECOND } from '../../../shared/time.ts'

/** What a server is made from, and seldom writes unless its start compiles it. */
const CODE =
  /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|fs|php|swift|exs?|lua|dart|sh|c|cc|cpp|h|hpp|toml)$/i

/** A file is the server's once its points reach this. */
const ENOUGH = 8
const REMEMBERED_FILES = 10_000
/** After this many starts in a row that each called for the next, none does, whatever it writes. */
const LONGEST_CHAIN = 5

interface Habit {
  /** The start after which it last changed, and how long after. */
  start: number
  delay: number
  points: number
  /** Whether it has changed while the server was not starting. */
  isEdited: boolean
}

/**
 * Tells a server's own writes from edits, so that restarting on a change does not loop. No system
 * says who wrote a file, but a server gives itself away: it writes the same one at each start, or
 * as long after each start. A person's quick saves look alike, so code needs more repeats.
 */
export class OwnWrites {
  readonly #now: () => number
  readonly #habits = new LRUCache<string, Habit>({ max: REMEMBERED_FILES })
  #starts = 0
  #startedAt = 0
  #starting = 0
  /** The first start since a change that came while the server was not starting. */
  #chainFrom = 1

  constructor(now: () => number = () => performance.now()) {
    this.#now = now
  }

  get files(): string[] {
    return [...this.#habits].flatMap(([file, { points }]) => (points >= ENOUGH ? file : [])).sort()
  }

  /** `start` starts the server, and ends once that has answered. */
  async during<Result>(start: () => Promise<Result>): Promise<Result> {
    this.#starts++
    this.#startedAt = this.#now()
    this.#starting++
    try {
      return await start()
    } finally {
      this.#starting--
    }
  }

  /** Whether a change that happens now calls for a restart. `isWorking`: the server has a request. */
  isEdit(path: string, isWorking = false): boolean {
    const isCode = CODE.test(path)
    const isStarting = this.#starting > 0
    // Data may be named after the time or an id.
    const file = isCode ? path : path.replaceAll(/[a-z\d]+/gi, (it) => (/\d/.test(it) ? '*' : it))
    if (!this.#seemsEdited(file, isCode, isWorking)) return false
    if (!isStarting) this.#chainFrom = this.#starts + 1
    return this.#starts - this.#chainFrom < LONGEST_CHAIN
  }

  #seemsEdited(file: string, isCode: boolean, isWorking: boolean): boolean {
    const isStarting = this.#starting > 0
    const last = this.#habits.get(file)
    if (!isCode && (isWorking || (last?.points ?? 0) >= ENOUGH)) return false
    if (last?.start === this.#starts && isStarting) return last.points < ENOUGH

    // One save or write may be reported several times.
    if (last?.start === this.#starts && this.#now() - this.#startedAt - last.delay < SECOND)
      return last.points < ENOUGH || !last.isEdited

    const delay = this.#now() - this.#startedAt
    const isEdited = !isStarting || (last?.isEdited ?? false)
    const before = last?.start === this.#starts - 1 ? last : undefined
    const isInStep = before && Math.abs(delay - before.delay) <= Math.max(SECOND, delay / 20)
    let points = 0
    if (isStarting) points = (before?.points ?? 0) + (isCode && isEdited ? 2 : 4)
    else if (isInStep) points = before.points + (isCode ? 1 : 2)
    this.#habits.set(file, { start: this.#starts, delay, points, isEdited })
    return points < ENOUGH
  }
}
