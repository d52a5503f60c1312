import { randomBytes } from 'node:crypto'
import { KIB } from '../../../../shared/limits.ts'
import { Masker } from '../../base/secrets/masker.ts'
import type { WireChannel } from '../../upstream/wire.ts'
import type { Entry } from './entry.ts'

export type StartMasker = Pick<Masker, 'maskStart'>

/** A shorter value would be found in ordinary text. Headers are masked by name, whatever they hold. */
const SHORTEST_SECRET = 8
const MOST_SECRETS = 32
/** No secret that starts before a cut reaches further past it. */
const SECRET_REACH = 8 * KIB

/** One process, MCP session or OAuth flow, as Traffic knows it. It holds on to none of them. */
export class TrafficSession {
  readonly id = randomBytes(3).toString('hex')
  readonly name: string
  readonly carries: WireChannel['carries']
  /** Outlasts the entries that follow it. */
  readonly handshake: Entry[] = []
  isOpen = false
  revision: string | undefined
  server: string | undefined
  /** The number of its latest entry. */
  latest = 0
  readonly #masker: StartMasker
  #secrets: string[] = []
  #own: Masker | undefined

  constructor(name: string, { carries }: WireChannel, masker: StartMasker) {
    this.name = name
    this.carries = carries
    this.#masker = masker
  }

  hide(secret: string): void {
    if (secret.length < SHORTEST_SECRET || this.#secrets.includes(secret)) return
    // The first is the session's id, and cookies may follow without end.
    if (this.#secrets.push(secret) > MOST_SECRETS) this.#secrets.splice(1, 1)
    this.#own = undefined
  }

  /** About the first `length` characters, masked before they are cut. */
  mask(text: string, length = text.length): string {
    if (this.#secrets.length === 0) return this.#masker.maskStart(text, length)
    if (!this.#own) {
      this.#own = new Masker()
      for (const secret of this.#secrets) this.#own.learn(this.id, secret, true)
    }
    const start = this.#masker.maskStart(text, Math.min(text.length, length + SECRET_REACH))
    return this.#own.maskStart(start, length < text.length ? length : start.length)
  }
}
