import { MINUTE } from '../../../../shared/time.ts'

/** At most so many uses in any minute. Times are in milliseconds, and never go back. */
export class SlidingWindow {
  readonly #perMinute: number
  /** Oldest first. Those before `#first` are over a minute old. */
  #times: number[] = []
  #first = 0

  constructor(perMinute: number) {
    this.#perMinute = perMinute
  }

  /** How long until there is room for one more use. Zero if there is now. */
  waitAt(now: number): number {
    const blocking = this.#times[this.#times.length - this.#perMinute]
    return blocking === undefined ? 0 : Math.max(blocking + MINUTE - now, 0)
  }

  take(now: number): void {
    while ((this.#times[this.#first] ?? now) <= now - MINUTE) this.#first++
    if (this.#first * 2 > this.#times.length) {
      this.#times = this.#times.slice(this.#first)
      this.#first = 0
    }
    this.#times.push(now)
  }

  giveBack(takenAt: number): void {
    const place = this.#times.lastIndexOf(takenAt)
    if (place >= this.#first) this.#times.splice(place, 1)
  }
}
