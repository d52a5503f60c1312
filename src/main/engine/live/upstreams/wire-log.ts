import type { WireEntry } from '../../../../shared/contract/sources.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { KIB } from '../../../../shared/limits.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { ProcessMasker } from './client-secrets.ts'

const ENTRIES = 200
const ENTRY_LENGTH = 4 * KIB

/** A Source's latest traffic. Short entries are masked only when read, which keeps Calls cheap. */
export class WireLog {
  readonly #ring: { at: Instant; kind: WireEntry['kind']; text: string; masker: ProcessMasker }[] =
    []
  #next = 0

  add(at: Instant, kind: WireEntry['kind'], whole: string, masker: ProcessMasker): void {
    // A slice would keep the whole message alive, so the start of a long one is copied.
    const text =
      whole.length > ENTRY_LENGTH
        ? structuredClone(`${masker.maskStart(whole, ENTRY_LENGTH)}… (cut)`)
        : whole
    this.#ring[this.#next] = { at, kind, text, masker }
    this.#next = (this.#next + 1) % ENTRIES
  }

  entries(): WireEntry[] {
    return [...this.#ring.slice(this.#next), ...this.#ring.slice(0, this.#next)].map(
      ({ at, kind, text, masker }) => ({ at: timestamp(at), kind, text: masker.mask(text) }),
    )
  }
}
