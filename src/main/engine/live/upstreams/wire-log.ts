import type { WireEntry } from '../../../../shared/contract/sources.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { KIB } from '../../../../shared/limits.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Masker } from '../../base/secrets/masker.ts'

const ENTRIES = 200
const ENTRY_LENGTH = 4 * KIB

/** A Source's latest traffic. Short entries are masked only when read, which keeps Calls cheap. */
export class WireLog {
  readonly #masker: Masker
  readonly #ring: { at: Instant; kind: WireEntry['kind']; text: string }[] = []
  #next = 0

  constructor(masker: Masker) {
    this.#masker = masker
  }

  add(at: Instant, kind: WireEntry['kind'], whole: string): void {
    // A slice would keep the whole message alive, so the start of a long one is copied.
    const text =
      whole.length > ENTRY_LENGTH
        ? structuredClone(`${this.#masker.maskStart(whole, ENTRY_LENGTH)}… (cut)`)
        : whole
    this.#ring[this.#next] = { at, kind, text }
    this.#next = (this.#next + 1) % ENTRIES
  }

  entries(): WireEntry[] {
    return [...this.#ring.slice(this.#next), ...this.#ring.slice(0, this.#next)].map(
      ({ at, kind, text }) => ({ at: timestamp(at), kind, text: this.#masker.mask(text) }),
    )
  }
}
