import { createHmac } from 'node:crypto'

/** Enough to find a secret in a text, and not enough to read it. */
export interface Digest {
  length: number
  /** A 16-bit rolling hash of its end, which says where the HMAC is worth trying. */
  tail: number
  hmac: string
}

/** The end is hashed and not the start, which all tokens of one issuer share. */
const TAIL_LENGTH = 12

function tailLengthOf({ length }: { length: number }): number {
  return Math.min(length, TAIL_LENGTH)
}

/** Makes and finds digests under one key. */
export class Digester {
  readonly #key: Buffer
  /** Odd, so that no character's part in the rolling hash is lost. */
  readonly #base: number

  constructor(key: string) {
    this.#key = Buffer.from(key, 'base64')
    this.#base = this.#key.readInt32LE() | 0x1000001
  }

  hmacOf(text: string): string {
    return createHmac('sha256', this.#key).update(text).digest('base64url').slice(0, 22)
  }

  digestOf(text: string): Digest {
    let hash = 0
    for (let at = text.length - tailLengthOf(text); at < text.length; at++) {
      hash = Math.imul(hash + text.charCodeAt(at), this.#base)
    }
    return { length: text.length, tail: hash >>> 16, hmac: this.hmacOf(text) }
  }

  /** Gives a function that lists the secrets of these digests that a text holds. */
  finderOf(digests: Digest[]): (text: string) => Set<string> {
    const groups = [...Map.groupBy(digests, tailLengthOf)].map(([width, group]) => {
      const wanted = new Uint8Array(2 ** 16)
      for (const { tail } of group) wanted[tail] = 1
      return { width, wanted, byTail: Map.groupBy(group, ({ tail }) => tail) }
    })
    return (text) => {
      const found = new Set<string>()
      const tried = new Map<string, string>()
      for (const { width, wanted, byTail } of groups) {
        for (const [end, tail] of tailsIn(text, width, this.#base, wanted)) {
          for (const { length, hmac } of byTail.get(tail) ?? []) {
            const candidate = text.slice(Math.max(0, end - length), end)
            if (!tried.has(candidate)) tried.set(candidate, this.hmacOf(candidate))
            if (tried.get(candidate) === hmac) found.add(candidate)
          }
        }
      }
      return found
    }
  }
}

/** Rabin-Karp: the end of each stretch of `width` characters whose hash is wanted, with the hash. */
function tailsIn(
  text: string,
  width: number,
  base: number,
  wanted: Uint8Array,
): [end: number, tail: number][] {
  const ends: [number, number][] = []
  let leaving = 1
  for (let step = 0; step < width; step++) leaving = Math.imul(leaving, base)
  let hash = 0
  for (let at = 0; at < text.length; at++) {
    const gone = at < width ? 0 : Math.imul(text.charCodeAt(at - width), leaving)
    hash = Math.imul((hash + text.charCodeAt(at) - gone) | 0, base)
    if (wanted[hash >>> 16] === 1) ends.push([at + 1, hash >>> 16])
  }
  return ends
}
