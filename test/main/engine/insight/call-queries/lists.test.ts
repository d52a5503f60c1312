import fc from 'fast-check'
import { expect, test } from 'vitest'
import { recordingEngine } from '../../../../support/recorded-calls.ts'
import {
  anyCall,
  anySelection,
  forgetCalls,
  matching,
  sometimes,
} from '../analytics/arbitraries.ts'

const anyQuery = fc
  .record({
    selection: anySelection,
    bounds: fc.constantFrom(
      {},
      { since: undefined },
      { until: undefined },
      { since: undefined, until: undefined },
    ),
    outcome: sometimes(
      fc.constantFrom('failed', 'succeeded', 'safety_blocked', 'running', 'confirmed'),
    ),
    rest: fc.constantFrom(
      {},
      {},
      {},
      { reason: 'cancelled' },
      { task: 'a1-1' },
      { task: 'absent' },
      { kind: 'tool' },
      { kind: 'prompt' },
    ),
    limit: fc.integer({ min: 4, max: 30 }),
  })
  .map(({ selection, bounds, rest, ...query }) => ({ ...selection, ...bounds, ...rest, ...query }))

async function everyPage(invoke, name, field, query) {
  const rows = []
  for (let cursor; cursor !== null;) {
    const page = await invoke(name, { ...query, cursor })
    expect(page.next_cursor === null || page[field].length === query.limit).toBe(true)
    rows.push(...page[field])
    cursor = page.next_cursor
  }
  return rows
}

test('paging through Calls and Tasks gives what a plain filter gives, tallied or not', async () => {
  const { invoke, services, db, recordAll } = recordingEngine()
  let listed = 0
  await fc.assert(
    fc.asyncProperty(
      fc.array(anyCall, { minLength: 120, maxLength: 120 }),
      fc.array(anyQuery, { minLength: 10, maxLength: 10 }),
      async (planned, random) => {
        forgetCalls(db)
        const queries = [...random, { limit: 7, playground: true }, { limit: 3, agent: 'a2' }]
        const early = recordAll(planned.slice(0, 80))
        await services.tally.catchUp()
        const calls = [...early, ...recordAll(planned.slice(80))].toSorted(
          (a, b) => b.number - a.number,
        )
        for (const query of queries) {
          const found = await everyPage(invoke, 'calls.list', 'calls', query)
          expect(found.map(({ id }) => id)).toEqual(matching(calls, query).map(({ id }) => id))
          listed += found.length
        }
        const byTask = Map.groupBy(calls, ({ task }) => task)
        for (const query of queries) {
          const found = await everyPage(invoke, 'tasks.list', 'tasks', query)
          expect(found.map((task) => [task.id, task.calls, task.running, task.failed])).toEqual(
            [...new Set(matching(calls, query).map(({ task }) => task))].map((id) => {
              const having = (outcome) =>
                byTask.get(id).filter((call) => call.outcome === outcome).length
              return [id, byTask.get(id).length, having(null), having('failed')]
            }),
          )
        }
      },
    ),
    { seed: 11, numRuns: 15, endOnFailure: true },
  )
  expect(listed).toBeGreaterThan(2500)
})

test('a running Call is listed with no Outcome, and counted in its Task once', async () => {
  const { invoke, record, finish } = recordingEngine()
  const call = record({ outcome: null, micros: null })
  expect((await invoke('calls.list', { agent: 'Agent 1' })).calls).toMatchObject([
    {
      id: call.id,
      outcome: null,
      duration_ms: null,
      agent_name: 'Agent 1',
      source_name: 'Source 1',
    },
  ])
  expect((await invoke('tasks.list', {})).tasks).toMatchObject([
    { calls: 1, running: 1, first_tool_name: 'lookup' },
  ])
  finish(call, 'succeeded')
  expect((await invoke('tasks.list', {})).tasks).toMatchObject([
    { calls: 1, running: 0, succeeded: 1 },
  ])
})

test('what does not apply to a Call is null', async () => {
  const { invoke, record } = recordingEngine()
  record({ source: '', native: '', outcome: 'other', reason: 'unknown_tool', sent: 0 })
  expect((await invoke('calls.list', {})).calls).toMatchObject([
    {
      source_id: null,
      source_name: null,
      native_tool_name: null,
      error: null,
      sent: false,
      resolution: null,
    },
  ])
})

test('Tasks before and within a very long one are all found', async () => {
  const { invoke, clock, recordAll } = recordingEngine()
  const hoursAgo = (hours) => clock.now() - hours * 3_600_000
  recordAll([
    ...Array.from({ length: 200 }, (_, hours) => ({ at: hoursAgo(hours), task: 'long' })),
    { at: hoursAgo(100), task: 'within' },
    { at: hoursAgo(150), task: 'elsewhere', source: 's2' },
    { at: hoursAgo(300), task: 'before' },
  ])
  const tasks = await everyPage(invoke, 'tasks.list', 'tasks', { source: 's1', limit: 2 })
  expect(tasks.map(({ id }) => id)).toEqual(['long', 'within', 'before'])
})
