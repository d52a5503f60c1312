import { MINUTE, SECOND } from '../../../../shared/time.ts'
import { isTemporary, type Fault } from '../fault.ts'

/** Tries in a row without news that need no wait. */
const PROMPT_TRIES = 3
const WAIT_MS = { least: 50, first: SECOND / 4, longest: 5 * SECOND }
/**
 * Tries in a row that may fail. Where nothing answers, the server has most likely died with the
 * request, and that is said within about two seconds. One that is busy gets about a minute.
 */
const MOST_FAILURES = { unreachable: 6, busy: 18 }

/**
 * Decides when to ask again for the rest of a response. A server may close the stream and be polled
 * for as long as it works, so empty polls are bounded only by the request's own time limits.
 */
export class Resumption {
  #fruitless = 0
  #failures = 0

  onMessage(): void {
    this.#fruitless = 0
  }

  onOpen(): void {
    this.#failures = 0
  }

  /** Counts a try at which the stream did not open. False if another is not worth making. */
  survives({ status, reason }: Fault): boolean {
    this.#failures++
    if (status === undefined) {
      return reason === 'connection_lost' && this.#failures < MOST_FAILURES.unreachable
    }
    // 409: the server has not yet noticed that the last stream broke.
    const busy = isTemporary(status) || status === 409 || status === 500
    return busy && this.#failures < MOST_FAILURES.busy
  }

  /** How long to wait before the next try, given the interval that the server asked for. */
  nextWait(retryMs = 0): number {
    const doublings = (this.#failures || this.#fruitless++) - PROMPT_TRIES
    const ours = doublings < 0 ? 0 : Math.min(WAIT_MS.first * 2 ** doublings, WAIT_MS.longest)
    const asked = Math.min(retryMs, MINUTE)
    // A working server that names an interval knows best when its answer is due.
    const trusted = asked > 0 && this.#failures === 0
    return Math.max(asked, trusted ? Math.min(ours, WAIT_MS.least) : ours)
  }
}
