import fc from 'fast-check'
import { expect, test } from 'vitest'
import { tallyBatch } from '../../../../../src/main/engine/insight/tally/tally-batch.ts'
import { COUNTED_OUTCOMES } from '../../../../../src/shared/domain.ts'
import { recordingEngine } from '../../../../support/recorded-calls.ts'
import { anyCall, anySelection, forgetCalls, matching } from './arbitraries.ts'

const countsIn = (figures) => COUNTED_OUTCOMES.map((outcome) => figures[outcome])
const countsOf = (calls) =>
  COUNTED_OUTCOMES.map((outcome) => calls.filter((call) => call.outcome === outcome).length)

function keyOf(call, by) {
  if (by === 'tool') return call.source && `${call.source}/${call.native}`
  return call[by === 'name' ? 'tool' : by]
}

const anyQuery = fc
  .tuple(
    anySelection,
    fc.constantFrom('source', 'tool', 'name', 'agent', 'reason'),
    fc.constantFrom('UTC', 'Asia/Kathmandu', 'America/St_Johns'),
    fc.constantFrom(undefined, 10),
  )
  .map(([selection, by, time_zone, limit]) => ({
    ...selection,
    by,
    time_zone,
    limit,
    over_time: true,
  }))

test('Analytics equals a plain count of the Calls, for any period, filters and batching', async () => {
  const { invoke, db, recordAll, finish } = recordingEngine()
  let counted = 0

  async function compare(calls, query) {
    const expected = matching(calls, { ...query, kind: 'tool' }).filter((call) =>
      COUNTED_OUTCOMES.includes(call.outcome),
    )
    const { total, groups, series } = await invoke('analytics.query', query)
    counted += total.calls
    expect(countsIn(total)).toEqual(countsOf(expected))
    const expectedGroups = Map.groupBy(expected, (call) => keyOf(call, query.by) || null)
    expect(new Map(groups.map((group) => [group.key, countsIn(group)]))).toEqual(
      new Map([...expectedGroups].map(([key, members]) => [key, countsOf(members)])),
    )
    const listed = await invoke('calls.list', { ...query, outcome: 'counted', limit: 1000 })
    expect(listed.calls).toHaveLength(total.calls)
    expect(series.points.map(countsIn)).toEqual(
      series.points.map(({ since, until }) =>
        countsOf(matching(expected, { since, until, playground: true })),
      ),
    )
    expect(series.points.reduce((sum, point) => sum + point.calls, 0)).toBe(expected.length)
  }

  await fc.assert(
    fc.asyncProperty(
      fc.array(anyCall, { minLength: 150, maxLength: 150 }),
      fc.array(anyQuery, { minLength: 16, maxLength: 16 }),
      fc.record({
        calls: fc.integer({ min: 5, max: 80 }),
        subjects: fc.nat(30),
        tasks: fc.nat(30),
      }),
      async (planned, queries, batch) => {
        forgetCalls(db)
        const calls = recordAll(planned.slice(0, 100))
        for (let from = 0; from !== undefined;) from = tallyBatch(db, from, batch).next
        calls.push(...recordAll(planned.slice(100)))
        for (const query of queries.slice(0, 8)) await compare(calls, query)
        for (const call of calls) if (call.outcome === null) finish(call, 'failed', 'refused')
        for (const query of queries.slice(8)) await compare(calls, query)
      },
    ),
    { seed: 4, numRuns: 20, endOnFailure: true },
  )
  expect(counted).toBeGreaterThan(2000)
})

test('a quarter hour of more Calls than one slice is counted to the millisecond', async () => {
  const { invoke, clock, recordAll } = recordingEngine()
  const start = clock.now() - 30_000
  recordAll(Array.from({ length: 22_000 }, (_, at) => ({ at: start + at })))
  const [since, until] = [start + 7, start + 21_990].map((at) => new Date(at).toISOString())
  expect((await invoke('analytics.query', { since, until })).total.calls).toBe(21_983)
})
