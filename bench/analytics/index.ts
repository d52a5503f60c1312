import { ok, partialDeepStrictEqual } from 'node:assert/strict'
import { createEngine, type Engine } from '../../src/main/engine/index.ts'
import { cachedData, type DataSize } from '../support/data.ts'
import { interleaved, median, printTable, type Target, withSpread } from '../support/figures.ts'
import { timed } from '../support/timing.ts'
import { printTallyCost } from './tally.ts'

type Read = (engine: Engine) => unknown

/** The harder case: it starts among the Calls, and its days begin off the hour. */
const MONTH = { last_hours: 718, time_zone: 'Asia/Kolkata' }

const COUNTED = `FROM calls CROSS JOIN call_subjects ON call_subjects.id = subject_id
  WHERE agent_id != 'playground' AND outcome != 'safety_blocked'`

function scan({ services }: Engine, by = ''): unknown[] {
  return services()
    .db.prepare(`SELECT outcome, count(*) ${COUNTED} GROUP BY ${by} outcome`)
    .raw()
    .all()
}

function query(options: object): Read {
  return ({ invoke }) => invoke('analytics.query', { ...MONTH, ...options })
}

/** Each question, with the columns by which a scan would have to group to answer it. */
const QUESTIONS: [name: string, read: Read, groupedBy: string][] = [
  ['In total', query({}), ''],
  ['By day', query({ over_time: true }), ''],
  ['By Agent', query({ by: 'agent' }), ''],
  ['By reason', query({ by: 'reason' }), ''],
  ['By Source', query({ by: 'source' }), ''],
  ['By Tool, top 100', query({ by: 'tool', limit: 100 }), 'model_name,'],
]

async function open(stack: AsyncDisposableStack, size: DataSize): Promise<Engine> {
  const engine = createEngine({ home: cachedData(size), scheduled: false })
  stack.defer(() => engine.close())
  const { total } = await engine.invoke('analytics.query', { last_hours: 100_000 })
  partialDeepStrictEqual(total, Object.fromEntries(scan(engine) as [string, number][]))
  ok(total.calls > 900_000)
  return engine
}

/** After one unmeasured round. */
async function timesOf(works: (() => unknown)[], rounds: number): Promise<number[][]> {
  await interleaved(works, 1, timed)
  return [...(await interleaved(works, rounds, timed)).values()]
}

export async function analytics(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const engine = await open(stack, 'large')
  const groupings = [...new Set(QUESTIONS.map(([, , by]) => by))]
  const times = await timesOf(
    [
      ...groupings.map((by) => () => scan(engine, by)),
      ...QUESTIONS.map(
        ([, read]) =>
          () =>
            read(engine),
      ),
    ],
    3,
  )
  const results = QUESTIONS.map(([name, , by], at) => ({
    name,
    ours: times[groupings.length + at] ?? [],
    scanning: times[groupings.indexOf(by)] ?? [],
  }))
  printTable(
    'Analytics for 30 days of 1 million Calls',
    ['Question', 'Toolwatch, ms', 'Scanning the Calls, ms'],
    results.map(({ name, ours, scanning }) => [name, withSpread(ours), withSpread(scanning)]),
  )
  return results.map(({ name, ours, scanning }) => ({
    work: `Analytics, 1 million Calls: ${name}`,
    of: "a scan's speed",
    ratio: median(scanning) / median(ours),
    atLeast: 20,
  }))
}

export async function analyticsAtTenMillion(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const engines = [await open(stack, 'large'), await open(stack, 'huge')]
  const rows: string[][] = []
  const targets: Target[] = []
  for (const [name, read] of QUESTIONS) {
    const [one = [], ten = []] = await timesOf(
      engines.map((engine) => () => read(engine)),
      15,
    )
    rows.push([name, withSpread(one), withSpread(ten)])
    targets.push({
      work: `Analytics, 10 million Calls: ${name}`,
      of: 'the time at 1 million',
      ratio: median(ten) / median(one),
      atMost: 2,
    })
  }
  printTable('Analytics for 30 days', ['Question', '1 million Calls, ms', '10 million, ms'], rows)
  await printTallyCost(stack)
  return targets
}
