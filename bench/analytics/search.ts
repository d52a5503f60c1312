import { deepStrictEqual } from 'node:assert/strict'
import { createEngine } from '../../src/main/engine/index.ts'
import { runSteps } from '../../src/main/engine/insight/retention/batches.ts'
import { indexCalls } from '../../src/main/engine/insight/word-search/indexing.ts'
import { copyOfData, type DataSize } from '../support/data.ts'
import {
  figure,
  interleaved,
  median,
  printTable,
  type Target,
  withSpread,
} from '../support/figures.ts'
import { timed, watchStalls } from '../support/timing.ts'

const PAGE = 50

/** The demo's payloads repeat, which would flatter an index: each gets ids of its own. */
const VARY_SQL = `UPDATE payloads SET arguments = json_set(arguments,
  '$.order', 'ORD-' || abs(random() % 100000000), '$.request', lower(hex(randomblob(8))))`

/** Each search is one that a scan cannot end early. */
export async function search(size: DataSize = 'large'): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const engine = createEngine({ home: copyOfData(stack, size), scheduled: false })
  stack.defer(() => engine.close())
  const { db } = engine.services()
  const value = (sql: string): string => String(db.prepare(sql).pluck().get())
  db.exec(VARY_SQL)
  db.exec(`UPDATE payloads SET arguments = json_set(arguments, '$.customer', 'Okonkwo')
    WHERE call_id IN (SELECT call_id FROM payloads ORDER BY random() LIMIT 20)`)
  db.pragma('wal_checkpoint(TRUNCATE)')
  const calls = Number(value('SELECT count(*) FROM calls'))

  using longestStall = watchStalls()
  const indexingMs = await timed(() => runSteps(engine.services(), indexCalls(db)))
  const indexBytes = Number(value('SELECT sum(length(bits)) FROM search_pieces'))
  printTable(
    `Indexing ${figure(calls)} Calls`,
    ['Each Call, µs', 'Each Call, bytes', 'Longest stall, ms of CPU'],
    [[(indexingMs * 1000) / calls, indexBytes / calls, longestStall().cpuMs].map(figure)],
  )

  const oldest = (field: string): string =>
    value(`SELECT arguments ->> '${field}' FROM payloads ORDER BY call_id`)
  const searches = {
    'An order number': [oldest('order')],
    'Two words of one Call': [oldest('request'), 'ORD'],
    'A name in 20 Calls': ['okonkwo'],
    'A word in no Call': ['zeppelin'],
  }
  const rows: string[][] = []
  const targets: Target[] = []
  for (const [name, words] of Object.entries(searches)) {
    const holds = words.map(() => `concat_ws(' ', error, arguments, result) LIKE ?`).join(' AND ')
    const select = db
      .prepare(
        `SELECT '' || id FROM calls LEFT JOIN payloads ON call_id = id WHERE ${holds} ORDER BY id DESC LIMIT ${PAGE}`,
      )
      .pluck()
    const scan = (): unknown[] => select.all(words.map((word) => `%${word}%`))
    const ask = async (): Promise<string[]> =>
      (await engine.invoke('calls.list', { query: words.join(' '), limit: PAGE })).calls.map(
        ({ id }) => id,
      )
    deepStrictEqual(await ask(), scan())
    const [ours = [], scanning = []] = (
      await interleaved<() => unknown, number>([ask, scan], 9, timed)
    ).values()
    rows.push([name, withSpread(ours), withSpread(scanning)])
    targets.push({
      work: `Searching ${figure(calls)} Calls: ${name}`,
      of: "a scan's speed",
      ratio: median(scanning) / median(ours),
      atLeast: 20,
    })
  }
  printTable(
    'The first page of a search',
    ['Search', 'Toolwatch, ms', 'Scanning the Calls, ms'],
    rows,
  )
  return targets
}
