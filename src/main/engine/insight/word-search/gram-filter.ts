/**
 * A Bloom filter of every run of four bytes in a text. It can prove that the text does not hold a
 * word, and cannot be read back. The hash is stored, so a change needs a migration.
 */

const GRAM_BYTES = 4
const SMALLEST_BYTES = 64
/** Random text, such as an image, would otherwise need a filter as large as itself. */
const TEXT_BYTES_PER_FILTER_BYTE = 8
/** With more bits set than this, too many words that are absent would pass. */
const MOST_BITS_SET = 0.3

/** Gives two hashes of each gram. */
function eachHash(bytes: Uint8Array, visit: (hash: number) => void): void {
  let gram = 0
  for (let at = 0; at < bytes.length; at++) {
    gram = (gram << 8) | (bytes[at] ?? 0)
    if (at < GRAM_BYTES - 1) continue
    const mixed = Math.imul(gram ^ (gram >>> 15), 0x2c1b3c6d)
    visit(mixed >>> 12)
    visit(Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39) >>> 12)
  }
}

function shareOfBitsSet(filter: Uint8Array): number {
  let count = 0
  for (let byte of filter) for (; byte !== 0; byte &= byte - 1) count++
  return count / (filter.length * 8)
}

/** A hash picks its bit modulo the size, so the two halves of a filter can be laid on each other. */
function smallest(filter: Uint8Array): Uint8Array {
  if (filter.length <= SMALLEST_BYTES) return filter
  const half = filter.length / 2
  const folded = filter.slice(0, half).map((byte, at) => byte | (filter[half + at] ?? 0))
  return shareOfBitsSet(folded) > MOST_BITS_SET ? filter : smallest(folded)
}

export function gramFilterOf(text: string): Uint8Array {
  const bytes = Buffer.from(text)
  const size = Math.max(SMALLEST_BYTES, bytes.length / TEXT_BYTES_PER_FILTER_BYTE)
  const filter = new Uint8Array(2 ** Math.ceil(Math.log2(size)))
  const mask = filter.length - 1
  eachHash(bytes, (hash) => {
    const at = (hash >>> 3) & mask
    filter[at] = (filter[at] ?? 0) | (1 << (hash & 7))
  })
  return smallest(filter)
}

/** Gives a test that is false only of a filter whose text lacks `word`. A short word always passes. */
export function mayHold(word: string): (filter: Uint8Array) => boolean {
  const hashes: number[] = []
  eachHash(Buffer.from(word), (hash) => hashes.push(hash))
  return (filter) =>
    hashes.every((hash) => (filter[(hash >>> 3) & (filter.length - 1)] ?? 0) & (1 << (hash & 7)))
}
