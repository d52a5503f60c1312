import { expect, onTestFinished, test } from 'vitest'
import { DAY, timestamp } from '../../../../../src/shared/time.ts'
import { testEngine } from '../../../../support/engine.ts'
import { startHttpServer, tool } from '../../../../support/mcp-server/index.ts'
import { recordingEngine } from '../../../../support/recorded-calls.ts'

const times = (count, call) => Array.from({ length: count }, () => call)

test('the default period is the last 7 days, this very millisecond included', async () => {
  const { invoke, clock, recordAll } = recordingEngine()
  recordAll([0, 7 * DAY - 1, 7 * DAY].map((age) => ({ at: clock.now() - age })))
  const { since, until, total, groups } = await invoke('analytics.query', {})
  expect(Date.parse(until) - Date.parse(since)).toBe(7 * DAY)
  expect([total.calls, groups]).toEqual([2, []])
})

test('Playground Calls are counted only when asked for', async () => {
  const { invoke, recordAll } = recordingEngine()
  recordAll([{}, ...times(2, { agent: 'playground' })])
  const calls = async (query) => (await invoke('analytics.query', query)).total.calls
  expect([
    await calls({}),
    await calls({ agent: 'Playground' }),
    await calls({ playground: true }),
  ]).toEqual([1, 2, 3])
})

test('safety blocks are in no figure, and have a count of their own', async () => {
  const { invoke, record } = recordingEngine()
  record({ outcome: 'safety_blocked', reason: 'secret_in_arguments', sent: 0 })
  expect(await invoke('analytics.query', { by: 'reason' })).toMatchObject({
    total: { calls: 0 },
    groups: [],
  })
  expect(await invoke('analytics.safetyBlocks', {})).toEqual({ count: 1 })
})

test('durations are those of sent Calls only', async () => {
  const { invoke, recordAll } = recordingEngine()
  recordAll([
    { micros: 400_000 },
    ...times(9, { outcome: 'blocked', reason: 'paused', sent: 0, micros: 50 }),
  ])
  const { total } = await invoke('analytics.query', {})
  expect(total.p50_ms).toBeGreaterThan(360)
  expect(total.p95_ms).toBeLessThan(440)
})

test('deleted Sources and removed Agents can still be named, and keep their names', async () => {
  const { invoke, db, recordAll } = recordingEngine()
  recordAll([{}, { agent: 'a2', source: 's2' }])
  db.exec(`UPDATE sources SET status = 'forgotten'; UPDATE agents SET removed_at = 1`)
  const { groups } = await invoke('analytics.query', {
    source: 'source 2',
    agent: 'AGENT 2',
    by: 'source',
  })
  expect(groups).toMatchObject([{ key: 's2', name: 'Source 2', succeeded: 1 }])
  await expect(invoke('analytics.query', { agent: 'nobody' })).rejects.toMatchObject({
    code: 'not_found',
  })
})

test('a period that ends before it starts is refused', async () => {
  const { invoke, clock } = recordingEngine()
  const query = { since: timestamp(clock.now()), until: timestamp(clock.now() - 1) }
  await expect(invoke('analytics.query', query)).rejects.toMatchObject({ code: 'invalid_input' })
})

test('a period that starts in the future holds no Calls', async () => {
  const { invoke, clock, record } = recordingEngine()
  record()
  const { total } = await invoke('analytics.query', {
    since: timestamp(clock.now() + DAY),
    over_time: true,
  })
  expect(total.calls).toBe(0)
})

test('a period of ten thousand years is answered with a short series', async () => {
  const { invoke, record } = recordingEngine()
  record()
  const query = { since: '0001-01-01T00:00:00Z', until: '9999-01-01T00:00:00Z', over_time: true }
  const { total, series } = await invoke('analytics.query', query)
  expect(total.calls).toBe(1)
  expect(series.points.length).toBeLessThan(100)
})

test.each([
  ['tool', 's1/42'],
  ['name', 'mcp_42'],
])('a limit by %s keeps the largest groups and the whole total', async (by, key) => {
  const { invoke, recordAll } = recordingEngine()
  recordAll(
    Array.from({ length: 100 }, (_, at) =>
      times(at === 42 ? 3 : 1, { native: `${at}`, tool: `mcp_${at}` }),
    ).flat(),
  )
  expect(await invoke('analytics.query', { by, limit: 1 })).toMatchObject({
    total: { calls: 102 },
    groups: [{ key, name: 'mcp_42', calls: 3 }],
    group_count: 100,
  })
})

test("a Tool's success is not split by a rename, nor mixed with another Agent's", async () => {
  const { invoke, recordAll } = recordingEngine()
  recordAll([
    ...times(9, { tool: 'mcp_lookup' }),
    ...times(3, { tool: 'mcp_source_1_lookup', outcome: 'failed', reason: 'tool_error' }),
    { agent: 'a2' },
    { source: '', native: '', outcome: 'other', reason: 'unknown_tool' },
  ])
  expect((await invoke('analytics.toolSuccess', { agent: 'Agent 1' })).tools).toEqual([
    {
      source_id: 's1',
      native_tool_name: 'lookup',
      succeeded: 9,
      failed: 3,
      confirmed_success_rate: 75,
    },
  ])
})

test.each([
  ['=1+1', `'=1+1`],
  ['+1', `'+1`],
  ['-1', `'-1`],
  ['@SUM(A1)', `'@SUM(A1)`],
  ['\t=1', `"'\t=1"`],
  ['a,"b"\n=1', '"a,""b""\n=1"'],
  ['a;=1', '"a;=1"'],
])('the name %j stays one cell of text in CSV', async (name, cell) => {
  const { invoke, record } = recordingEngine()
  record({ tool: name })
  const { csv } = await invoke('analytics.csv', { by: 'name' })
  expect(csv).toContain(`p95_ms\n${cell},${cell},2027-`)
})

test('CSV has a row for the total, or for each step of time', async () => {
  const { invoke, record } = recordingEngine()
  record()
  const rows = async (query) => (await invoke('analytics.csv', query)).csv.trimEnd().split('\n')
  const [header, total] = await rows({})
  expect(header).toMatch(/^since,until,calls,succeeded,failed,outcome_unknown,/)
  expect(total).toMatch(/Z,1,1,0,0,0,0,0,0,0,,/)
  expect(await rows({ over_time: true, time_zone: 'UTC' })).toHaveLength(9)
})

test('a CSV row over time starts with the local date, and the time for steps under a day', async () => {
  const { invoke, record } = recordingEngine()
  record({ at: Date.parse('2027-02-27T19:00:00Z') })
  const rowWithCall = async (last_hours) => {
    const { csv } = await invoke('analytics.csv', {
      over_time: true,
      time_zone: 'Asia/Kolkata',
      last_hours,
    })
    expect(csv).toMatch(/^local_date,since,until,calls,/)
    return csv.split('\n').find((row) => row.includes('Z,1,'))
  }
  expect(await rowWithCall(168)).toMatch(/^2027-02-28,2027-02-27T18:30:00/)
  expect(await rowWithCall(48)).toMatch(/^2027-02-28 00:00,2027-02-27T18:30:00/)
})

test("by Tool, a rename splits nothing and two Sources' Tools stay apart; by name is as called", async () => {
  const { invoke } = testEngine()
  const server = await startHttpServer({ tools: [tool('look/up')] })
  onTestFinished(() => server.close())
  const add = (name) => invoke('sources.add', { name, target: { type: 'http', url: server.url } })
  const groups = async (by) => (await invoke('analytics.query', { by, playground: true })).groups

  await add('Live')
  await invoke('calls.run', { tool: 'mcp_look_up' })
  await add('Test')
  expect(await groups('tool')).toMatchObject([{ name: 'mcp_live_look_up', calls: 1 }])

  for (const name of [
    'mcp_live_look_up',
    'mcp_live_look_up',
    'mcp_test_look_up',
    'mcp_test_look_up',
    'made_up',
  ])
    await invoke('calls.run', { tool: name })
  expect(await groups('tool')).toMatchObject([
    { name: 'mcp_live_look_up', source_name: 'Live', native_tool_name: 'look/up', calls: 3 },
    { name: 'mcp_test_look_up', source_name: 'Test', native_tool_name: 'look/up', calls: 2 },
    { key: null, source_id: null, source_name: null, native_tool_name: null, calls: 1 },
  ])
  expect(await groups('name')).toMatchObject([
    { key: 'mcp_live_look_up', calls: 2 },
    { key: 'mcp_test_look_up', calls: 2 },
    { key: 'made_up', calls: 1 },
    { key: 'mcp_look_up', calls: 1 },
  ])
  expect((await invoke('calls.list', { without: 'source' })).calls).toMatchObject([
    { model_tool_name: 'made_up' },
  ])
})

test('a Tool that has left the catalog keeps the name that it was last called by', async () => {
  const { invoke, recordAll } = recordingEngine()
  recordAll([
    { tool: 'mcp_a' },
    { tool: 'mcp_b' },
    { tool: 'mcp_a' },
    { tool: 'mcp_a', source: 's2' },
  ])
  expect((await invoke('analytics.query', { by: 'tool' })).groups).toMatchObject([
    { name: 'mcp_a', source_id: 's1', calls: 3 },
    { name: 'mcp_a', source_id: 's2', calls: 1 },
  ])
})
