import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import { type IdRange, overlap } from '../tally/call-ranges.ts'
import { wordSieve } from './gram-filter.ts'
import { segmentFiller } from './indexing.ts'

const BUSY_MS = 8
const ALL_BLOCKS = -1
/** The longest words rule out the most. */
const WORDS_SIEVED = 8

type Segment = [from: number, to: number, firstPiece: number, pieceCount: number]

/** Gives a function that finds the blocks of a segment that may hold a Call with all of `words`. */
function blockFinder(db: Database, words: string): (segment: Segment) => IdRange[] {
  const bits = db.prepare<[number], Buffer>('SELECT bits FROM search_pieces WHERE id = ?').pluck()
  const startsJson = db
    .prepare<[number], string>('SELECT starts_json FROM search_segments WHERE to_call = ?')
    .pluck()
  const sieves = words
    .split(' ')
    .toSorted((a, b) => b.length - a.length)
    .slice(0, WORDS_SIEVED)
    .map((word) => ({ asId: Number(word), sieve: wordSieve(word) }))

  return ([from, to, firstPiece, pieceCount]) => {
    const starts = (): number[] => JSON.parse(startsJson.get(to) ?? '[]')
    const blockOfCall = (id: number): number =>
      id >= from && id < to ? 1 << starts().findLastIndex((start) => start <= id) : 0
    function piece(number: number): Buffer {
      const found = bits.get(firstPiece + number)
      if (!found) throw new Error('A piece of the search index is missing.')
      return found
    }
    let mask = ALL_BLOCKS
    for (const { asId, sieve } of sieves)
      mask &= sieve({ pieceCount, piece }, mask) | blockOfCall(asId)
    if (mask === 0) return []
    return starts().flatMap((start, at, all) =>
      mask & (1 << at) ? { from: start, to: all[at + 1] ?? to } : [],
    )
  }
}

/**
 * Gives a function that cuts a range into small slices, newest first, and leaves out those that
 * the index rules out for `words`. It lets other work run as it goes.
 */
export function wordSlicer(
  db: Database,
  words: string,
): (range: IdRange) => AsyncGenerator<IdRange> {
  const firstOfSegment = segmentFiller(db, 'DESC')
  const blocksWorthReading = blockFinder(db, words)
  const columns = 'SELECT from_call, to_call, first_piece, piece_count FROM search_segments'
  const firstEndingFrom = db
    .prepare<[number], Segment>(`${columns} WHERE to_call >= ? ORDER BY to_call LIMIT 1`)
    .raw()
  const lastEndBefore = db
    .prepare<[number], number | null>('SELECT max(to_call) FROM search_segments WHERE to_call < ?')
    .pluck()

  /** The slices of the newest part of a range, oldest first, and where that part starts. */
  function newestPart({ from, to }: IdRange): [slices: IdRange[], start: number] {
    const segment = firstEndingFrom.get(to)
    if (segment && segment[0] < to) {
      return [blocksWorthReading(segment).map((block) => overlap(block, { from, to })), segment[0]]
    }
    const gapStart = Math.max(from, lastEndBefore.get(to) ?? 0)
    const start = firstOfSegment({ from: gapStart, to }) ?? gapStart
    return [[{ from: start, to }], start]
  }

  let restAt = performance.now() + BUSY_MS
  return async function* slices({ from, to }) {
    for (let end = to; end > from;) {
      if (performance.now() >= restAt) {
        await setImmediate()
        restAt = performance.now() + BUSY_MS
      }
      const [found, start] = newestPart({ from, to: end })
      for (const slice of found.toReversed()) if (slice.from < slice.to) yield slice
      end = start
    }
  }
}
