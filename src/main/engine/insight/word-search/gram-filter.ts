// Bloom filters of every run of four bytes (a gram) in up to 32 texts. They can prove that a text
// lacks a word, and hold none of the text. The filters are interleaved, one bit of a 32-bit mask for
// each, and cut into pieces, so that one piece answers for one gram in all the texts at once.
// The layout and the hash are stored: a change needs a migration that deletes the filters.

export const TEXTS_PER_FILTER = 32

const GRAM_BYTES = 4
/** Four pieces fill a page of the database. */
const MASKS_PER_PIECE = 250
const PIECE_BYTES = MASKS_PER_PIECE * 4
const TEXT_BYTES_PER_FILTER_BYTE = 6
/** More of a long word's grams would hardly rule out more texts. */
const GRAMS_PER_WORD = 16

/** `piece` is taken modulo the number of pieces. `first` and `second` are offsets of masks in it. */
type GramVisit = (piece: number, first: number, second: number) => void

function eachGram(bytes: Uint8Array, visit: GramVisit): void {
  let gram = 0
  for (let at = 0; at < bytes.length; at++) {
    gram = (gram << 8) | (bytes[at] ?? 0)
    if (at < GRAM_BYTES - 1) continue
    const mixed = Math.imul(gram ^ (gram >>> 15), 0x2c1b3c6d)
    const again = Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39)
    visit(
      mixed >>> 12,
      ((again >>> 16) % MASKS_PER_PIECE) * 4,
      ((again & 0xffff) % MASKS_PER_PIECE) * 4,
    )
  }
}

export function filterPieces(texts: readonly string[]): Uint8Array[] {
  const encoded = texts.map((text) => Buffer.from(text))
  const textBytes = encoded.reduce((sum, { length }) => sum + length, 0)
  const count = Math.floor(textBytes / TEXT_BYTES_PER_FILTER_BYTE / PIECE_BYTES) + 1
  const bits = new Uint8Array(count * PIECE_BYTES)
  for (const [number, bytes] of encoded.entries()) {
    const bit = 1 << (number & 7)
    eachGram(bytes, (piece, first, second) => {
      const start = (piece % count) * PIECE_BYTES + (number >>> 3)
      bits[start + first] = (bits[start + first] ?? 0) | bit
      bits[start + second] = (bits[start + second] ?? 0) | bit
    })
  }
  return Array.from({ length: count }, (_, at) =>
    bits.subarray(at * PIECE_BYTES, (at + 1) * PIECE_BYTES),
  )
}

export interface StoredFilter {
  pieceCount: number
  piece: (number: number) => Buffer
}

/**
 * Gives a function that narrows a mask of texts to those that may hold `word`. A word of under
 * four bytes rules out none.
 */
export function wordSieve(word: string): (filter: StoredFilter, texts: number) => number {
  const all: Parameters<GramVisit>[] = []
  eachGram(Buffer.from(word), (...gram) => all.push(gram))
  // From the end, since the ids that people search for tend to share their starts.
  const grams = all
    .toReversed()
    .filter((_, at) => at % Math.ceil(all.length / GRAMS_PER_WORD) === 0)
  return (filter, texts) => {
    let mask = texts
    for (const [piece, first, second] of grams) {
      if (mask === 0) break
      const bits = filter.piece(piece % filter.pieceCount)
      mask &= bits.readInt32LE(first) & bits.readInt32LE(second)
    }
    return mask
  }
}
