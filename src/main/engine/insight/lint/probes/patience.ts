import { addAbortListener } from 'node:events'
import { LIMITS } from '../../../../../shared/limits.ts'
import { SECOND } from '../../../../../shared/time.ts'
import { formatDuration } from '../../../../../shared/words/durations.ts'
import type { Clock } from '../../../base/clock.ts'
import { within } from '../../../base/pacing.ts'

/**
 * `start` allows for a package that `npx` or `uvx` has to download first. `slow` is as long as a
 * Check waits, so that lint does not call a list unanswered which a Check would get.
 */
const WAIT_MS = { start: 60 * SECOND, slow: LIMITS.checkMs, quick: 5 * SECOND }
/** The handshake waits this long for `server/discover` before it tries `initialize`. */
const DISCOVERY_MS = 3 * SECOND
const MOST_SILENCES = 3
/** The time for all probes of one session, in slow waits. */
const WAITS_IN_ALL = 4

export interface Bounds {
  /** Takes the place of every wait. */
  timeoutSeconds?: number | undefined
  /** Ends every wait, and the run with its reason. */
  signal?: AbortSignal
}

/** Keeps lint bounded on a server that is slow or deaf, and remembers what was left unjudged. */
export class Patience {
  /** Why some probes were not made, or told nothing. */
  readonly doubts = new Set<string>()
  /** How the server went away, if it did. */
  lost: string | undefined
  readonly startMs: number
  readonly #quickMs: number
  readonly #slowMs: number
  readonly #clock: Clock
  readonly #signal: AbortSignal | undefined
  #firstAt: number | undefined
  #silences = 0

  constructor(clock: Clock, { timeoutSeconds, signal }: Bounds) {
    const timeoutMs = timeoutSeconds === undefined ? undefined : timeoutSeconds * SECOND
    this.#signal = signal
    this.#clock = clock
    this.startMs = timeoutMs === undefined ? WAIT_MS.start : timeoutMs + DISCOVERY_MS
    this.#slowMs = timeoutMs ?? WAIT_MS.slow
    this.#quickMs = timeoutMs ?? WAIT_MS.quick
  }

  /** How long to wait for the next probe, or undefined if it is not to be made. */
  next(slow = false): number | undefined {
    if (this.lost !== undefined || this.#signal?.aborted) return undefined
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

  /** Undefined if the time is up or the run is stopped first. */
  async wait<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
    const stopped = Promise.withResolvers<undefined>()
    const listening =
      this.#signal && addAbortListener(this.#signal, () => stopped.resolve(undefined))
    try {
      return await within(this.#clock, ms, Promise.race([work, stopped.promise]))
    } finally {
      listening?.[Symbol.dispose]()
    }
  }

  note(answered: boolean): void {
    this.#silences = answered ? 0 : this.#silences + 1
  }

  doubt(why: string): undefined {
    this.doubts.add(why)
  }
}
