import type { Database } from 'better-sqlite3'
import { MIB } from '../../../../shared/limits.ts'
import { type IdRange, NO_END, PAYLOAD_BYTES_SQL, ROUND_BYTES_SQL } from '../tally/call-ranges.ts'
import { filterPieces, TEXTS_PER_FILTER } from './gram-filter.ts'
import { CALL_TEXTS_SQL, type CallTexts, searchableText } from './words.ts'

/** A segment is full at either, and then takes about 10 ms to make. */
const SEGMENT = { calls: 2048, bytes: MIB }
/** Reading a Call costs about as much as this many bytes of its text. */
const BYTES_PER_ROW = 200

/** Gives a function that finds the Call that fills a segment, counting from one end of a range. */
export function segmentFiller(
  db: Database,
  order: 'ASC' | 'DESC',
): (range: IdRange) => number | undefined {
  const sizes = db
    .prepare<IdRange, string>(
      `SELECT json_group_array(json_array(id, bytes)) FROM (
         SELECT id, coalesce(octet_length(error), 0) + ${PAYLOAD_BYTES_SQL} + ${ROUND_BYTES_SQL}
           AS bytes
         FROM calls LEFT JOIN payloads ON call_id = id
         WHERE id >= @from AND id < @to ORDER BY id ${order} LIMIT ${SEGMENT.calls})`,
    )
    .pluck()
  return (range) => {
    const calls: [id: number, bytes: number][] = JSON.parse(sizes.get(range) ?? '[]')
    let bytes = 0
    return calls.find(
      ([, size], at) => (bytes += size) >= SEGMENT.bytes || at === SEGMENT.calls - 1,
    )?.[0]
  }
}

interface Block {
  start: number
  text: string
}

/** Cuts a segment's Calls into blocks that take about equally long to read. */
function blocksOf(calls: readonly [id: number, ...CallTexts][], from: number): Block[] {
  const texts = calls.map(([start, ...row]): Block => ({ start, text: searchableText(...row) }))
  const costOf = ({ text }: Block): number => text.length + BYTES_PER_ROW
  const total = texts.reduce((sum, call) => sum + costOf(call), 0)
  let before = 0
  const groups = Map.groupBy(texts, (call) => {
    const number = Math.floor((before * TEXTS_PER_FILTER) / total)
    before += costOf(call)
    return number
  })
  return [...groups.values()].map((group, at) => ({
    start: at === 0 ? from : (group[0]?.start ?? from),
    text: group.map(({ text }) => text).join('\n'),
  }))
}

function segmentWriter(db: Database): (segment: IdRange) => void {
  const texts = db
    .prepare<IdRange, [id: number, ...CallTexts]>(
      `SELECT calls.id, ${CALL_TEXTS_SQL} FROM calls
       CROSS JOIN call_subjects ON call_subjects.id = subject_id
       LEFT JOIN payloads ON call_id = calls.id
       WHERE calls.id >= @from AND calls.id < @to ORDER BY calls.id`,
    )
    .raw()
  const nextPiece = db
    .prepare<[], number>('SELECT coalesce(max(id), 0) + 1 FROM search_pieces')
    .pluck()
  const insertPiece = db.prepare('INSERT INTO search_pieces VALUES (?, ?)')
  const insertSegment = db.prepare('INSERT INTO search_segments VALUES (?, ?, ?, ?, ?)')
  return db.transaction(({ from, to }: IdRange) => {
    const blocks = blocksOf(texts.all({ from, to }), from)
    const pieces = filterPieces(blocks.map(({ text }) => text))
    const first = nextPiece.get() ?? 1
    for (const [at, bits] of pieces.entries()) insertPiece.run(first + at, bits)
    insertSegment.run(
      to,
      from,
      first,
      pieces.length,
      JSON.stringify(blocks.map(({ start }) => start)),
    )
  })
}

/** What no segment covers, oldest first. */
const GAPS_SQL = `
  SELECT * FROM (
    SELECT lag(to_call, 1, 0) OVER (ORDER BY to_call) AS "from", from_call AS "to"
    FROM search_segments
    UNION ALL SELECT coalesce(max(to_call), 0), ${NO_END} FROM search_segments)
  WHERE "from" < "to"`

/**
 * Makes a segment in each step, of Calls that are counted and so will not change. Calls that fill
 * no segment are left for a search to read. Run one of these at a time.
 */
export function* indexCalls(db: Database): Generator<void, void> {
  const lastOfSegment = segmentFiller(db, 'ASC')
  const write = segmentWriter(db)
  const firstUntallied = db
    .prepare<[number], number | null>('SELECT min(call_id) FROM untallied WHERE call_id >= ?')
    .pluck()
  for (const gap of db.prepare<[], IdRange>(GAPS_SQL).all()) {
    for (let { from } = gap; ; yield) {
      const last = lastOfSegment({ from, to: Math.min(gap.to, firstUntallied.get(from) ?? gap.to) })
      if (last === undefined) break
      write({ from, to: last + 1 })
      from = last + 1
    }
  }
}
