import { TRAFFIC_LIMITS } from '../../../../shared/traffic.ts'

/** Tells a flood, which lasts while `limit` of something comes within each `floodMs`. */
export class Gauge {
  readonly #limit: number
  #since = 0
  #counted = 0
  #isFlood = false

  constructor(limit: number) {
    this.#limit = limit
  }

  /** Counts what has come, and says whether it is part of a flood. */
  floods(elapsed: number, amount: number): boolean {
    const isCalm = elapsed - this.#since > TRAFFIC_LIMITS.floodMs
    this.#counted += amount
    if (isCalm || this.#counted >= this.#limit) {
      this.#isFlood = !isCalm
      this.#since = elapsed
      this.#counted = 0
    }
    return this.#isFlood
  }
}
