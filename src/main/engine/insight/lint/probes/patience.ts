import { SECOND } from '../../../../../shared/time.ts'
import { formatDuration } from '../../../../../shared/words/durations.ts'
import type { Clock } from '../../../base/clock.ts'

/** `start` allows for a package that `npx` or `uvx` has to download first. */
const WAIT_MS = { start: 60 * SECOND, slow: 10 * SECOND, quick: 5 * SECOND }
/** The handshake waits this long for `server/discover` before it tries `initialize`. */
const DISCOVERY_MS = 3 * SECOND
const MOST_SILENCES = 3
/** The time for all probes of one session, in slow waits. */
const WAITS_IN_ALL = 6

/** Keeps lint bounded on a server that is slow or deaf, and remembers what was left unjudged. */
export class Patience {
  /** Why some probes were not made, or told nothing. */
  readonly doubts = new Set<string>()
  readonly startMs: number
  readonly #quickMs: number
  readonly #slowMs: number
  readonly #clock: Clock
  #firstAt: number | undefined
  #silences = 0

  /** `timeoutMs` takes the place of every wait. */
  constructor(clock: Clock, timeoutMs: number | undefined) {
    this.#clock = clock
    this.startMs = timeoutMs === undefined ? WAIT_MS.start : timeoutMs + DISCOVERY_MS
    this.#slowMs = timeoutMs ?? WAIT_MS.slow
    this.#quickMs = timeoutMs ?? WAIT_MS.quick
  }

  /** How long to wait for the next probe, or undefined if it is not to be made. */
  next(slow = false): number | undefined {
    const now = this.#clock.awake()
    const allMs = WAITS_IN_ALL * Math.max(this.#slowMs, WAIT_MS.slow)
    if (this.#silences >= MOST_SILENCES) {
      return this.doubt(`The server left ${MOST_SILENCES} requests in a row unanswered.`)
    }
    if (now - (this.#firstAt ??= now) >= allMs) {
      return this.doubt(`The probes took over ${formatDuration(allMs)}.`)
    }
    return slow && this.#silences === 0 ? this.#slowMs : this.#quickMs
  }

  note(answered: boolean): void {
    this.#silences = answered ? 0 : this.#silences + 1
  }

  doubt(why: string): undefined {
    this.doubts.add(why)
  }
}
