import { expect, test } from 'vitest'
import { pruneDefinitions } from '../../../../../src/main/engine/insight/retention/definitions.ts'
import { pruneEverything } from '../../../../../src/main/engine/insight/retention/prune.ts'
import { DAY, HOUR, MINUTE, timestamp } from '../../../../../src/shared/time.ts'
import { recordingEngine } from '../../../../support/recorded-calls.ts'
import { waitFor } from '../../../../support/waiting.ts'

const UNKNOWN = { outcome: 'outcome_unknown', reason: 'timeout' }

function setUp(options) {
  const engine = recordingEngine(options)
  const { services, db, clock } = engine
  return {
    ...engine,
    ago: (days) => clock.now() - days * DAY,
    column: (sql) => db.prepare(sql).pluck().all(),
    async prune() {
      await services.tally.catchUp()
      return [...pruneEverything(services)].length
    },
  }
}

test('old Calls go with their payloads and Tasks, and their counts stay', async () => {
  const { invoke, recordAll, record, ago, prune, column } = setUp()
  recordAll(
    Array.from({ length: 1200 }, (_, at) => ({ at: ago(40) + at, task: 'old', args: '{}' })),
  )
  const kept = record({ at: ago(30), args: '{}' })
  await prune()
  expect(column('SELECT id FROM calls UNION ALL SELECT call_id FROM payloads')).toEqual([
    kept.number,
    kept.number,
  ])
  expect(column('SELECT id FROM tasks')).toEqual([kept.task])
  expect(column('SELECT payload_bytes FROM retention')).toEqual([2])
  expect((await invoke('analytics.query', { last_hours: 41 * 24 })).total.succeeded).toBe(1201)
})

test('a period is exact while its Calls are retained, and in whole local hours after', async () => {
  const { invoke, recordAll, ago, prune } = setUp()
  recordAll([-40, 5, 20, 25, 40].map((minutes) => ({ at: ago(40) + minutes * MINUTE })))
  const asked = { since: timestamp(ago(40) + 10 * MINUTE), until: timestamp(ago(40) + 22 * MINUTE) }
  expect(await invoke('analytics.query', asked)).toMatchObject({
    ...asked,
    rounded_to_hours: false,
    total: { calls: 1 },
  })
  await prune()
  expect(await invoke('analytics.query', { ...asked, time_zone: 'UTC' })).toMatchObject({
    since: timestamp(ago(40)),
    until: timestamp(ago(40) + HOUR),
    rounded_to_hours: true,
    total: { calls: 4 },
  })
  expect(await invoke('analytics.query', { ...asked, time_zone: 'Asia/Kolkata' })).toMatchObject({
    since: timestamp(ago(40) - 30 * MINUTE),
    total: { calls: 3 },
  })
  expect((await invoke('analytics.query', { last_hours: 30 * 24 })).rounded_to_hours).toBe(false)
})

test('an unknown Outcome is retained, and found by every filter, until it is reviewed', async () => {
  const { invoke, recordAll, ago, prune, column } = setUp()
  const [waiting] = recordAll([
    { at: ago(90), ...UNKNOWN },
    { at: ago(90), ...UNKNOWN, agent: 'playground' },
    { at: ago(90) },
  ])
  await prune()
  for (const query of [
    {},
    { outcome: 'outcome_unknown' },
    { source: 's1' },
    { task: waiting.task },
  ]) {
    expect((await invoke('calls.list', query)).calls).toMatchObject([{ id: waiting.id }])
  }
  await invoke('calls.resolve', { ids: [waiting.id], verdict: 'ran' })
  await prune()
  expect(column('SELECT id FROM calls UNION ALL SELECT call_id FROM unknown_calls')).toEqual([])
})

test('payloads beyond the limit go oldest first, and never that of a running Call', async () => {
  const { invoke, recordAll, ago, prune, column } = setUp()
  await invoke('settings.update', { payload_limit_mib: 1 })
  const half = JSON.stringify('é'.repeat(64 * 1024 - 1))
  const calls = recordAll(
    Array.from({ length: 8 }, (_, at) => ({
      at: ago(8 - at),
      args: half,
      result: half,
      outcome: at === 0 ? null : 'succeeded',
    })),
  )
  await prune()
  expect(column('SELECT call_id FROM payloads')).toEqual(
    [0, 4, 5, 6, 7].map((at) => calls[at].number),
  )
  expect(await invoke('calls.get', { id: calls[1].id })).toMatchObject({
    outcome: 'succeeded',
    arguments_json: null,
  })
})

test("Checks go after 30 days, except a Source's latest and its latest success", async () => {
  const { db, ago, prune, column } = setUp()
  const insert = db.prepare(
    'INSERT INTO checks (id, source_id, finished_at, version_id, duration_ms, tool_count) VALUES (?, ?, ?, ?, 1, 1)',
  )
  const checks = [
    ['s1', 50, 1],
    ['s1', 45, 1],
    ['s1', 44, null],
    ['s1', 43, null],
    ['s2', 31, 2],
    ['s2', 29, 2],
    ['s2', 1, 2],
    ['s3', 61, null],
    ['s3', 60, null],
  ]
  for (const [id, [source, days, version]] of checks.entries())
    insert.run(id, source, ago(days), version)
  await prune()
  expect(column('SELECT id FROM checks ORDER BY id')).toEqual([1, 3, 5, 6, 8])
})

function addVersion(db, id, at, definition) {
  db.prepare(`INSERT OR IGNORE INTO definitions VALUES (?, ?, NULL, '{}')`).run(
    definition,
    `hash ${definition}`,
  )
  db.prepare(`INSERT INTO catalog_versions VALUES (?, 's1', ?, '', 1, 1)`).run(id, at)
  db.prepare(`INSERT INTO catalog_tools VALUES (?, 'lookup', ?, NULL)`).run(id, definition)
}

test('history keeps what held when the retention window began', async () => {
  const { db, ago, prune, column } = setUp()
  for (const days of [60, 40, 10]) {
    addVersion(db, 100 - days, ago(days), days)
    db.prepare(`INSERT INTO source_states VALUES (NULL, 's1', ?, ?, 'live', 1, 1, 0)`).run(
      ago(days),
      `${days} days`,
    )
  }
  const assign = db.prepare(`INSERT INTO assignments VALUES (?, 's1', 0, ?)`)
  for (const row of [
    ['a1', ago(31)],
    ['a2', ago(29)],
    ['a3', null],
  ])
    assign.run(...row)
  await prune()
  expect(column('SELECT id FROM catalog_versions ORDER BY id')).toEqual([60, 90])
  expect(column('SELECT id FROM definitions ORDER BY id')).toEqual([10, 40])
  expect(column('SELECT name FROM source_states ORDER BY at')).toEqual(['40 days', '10 days'])
  expect(column('SELECT agent_id FROM assignments')).toEqual(['a2', 'a3'])
})

test('a definition stays while a retained Call or an approval uses it', async () => {
  const { db, recordAll, ago, prune, column } = setUp()
  for (const id of [1, 2, 3, 4, 5, 6])
    db.prepare(`INSERT INTO definitions VALUES (?, ?, NULL, '{}')`).run(id, `hash ${id}`)
  recordAll([
    { definition: 1, at: ago(40) },
    { definition: 2, at: ago(40), ...UNKNOWN },
    { definition: 3 },
    { definition: 4, outcome: null },
  ])
  db.exec(`INSERT INTO approvals VALUES ('s1', 'lookup', 5, 0, NULL, 'tool')`)
  await prune()
  expect(column('SELECT id FROM definitions ORDER BY id')).toEqual([2, 3, 4, 5])
})

test('no definition is pruned while a version is being stored, or once a new version uses it', () => {
  const { db, column, services } = setUp()
  const { sessionLists } = services.catalog
  db.exec(`INSERT INTO definitions VALUES (1, 'old', NULL, '{}'), (3, 'unused', NULL, '{}')`)
  addVersion(db, 1, 0, 2)
  Array.from(pruneDefinitions(db, () => true, sessionLists))
  expect(column('SELECT id FROM definitions ORDER BY id')).toEqual([1, 2, 3])
  const steps = pruneDefinitions(db, () => false, sessionLists)
  steps.next()
  addVersion(db, 2, 0, 1)
  Array.from(steps)
  expect(column('SELECT id FROM definitions ORDER BY id')).toEqual([1, 2])
})

test('a running engine tallies and prunes by itself', async () => {
  const { clock, recordAll, ago, column } = setUp({ scheduled: true })
  const [, recent] = recordAll([{ at: ago(40) }, {}])
  await clock.advance(MINUTE)
  await waitFor(() => expect(column('SELECT id FROM calls')).toEqual([recent.number]))
  expect(column('SELECT call_id FROM untallied')).toEqual([])
  clock.jump(31 * DAY)
  await clock.advance(HOUR)
  await waitFor(() => expect(column('SELECT id FROM calls')).toEqual([]))
})

test('a clock that was briefly a year ahead leaves later periods exact', async () => {
  const { invoke, clock, record, ago, prune } = setUp()
  record({ at: ago(2) })
  clock.jump(365 * DAY)
  await prune()
  clock.jump(-365 * DAY)
  const { task } = record()
  await prune()
  expect((await invoke('analytics.query', { last_hours: 0.5 })).rounded_to_hours).toBe(false)
  expect((await invoke('tasks.list', {})).tasks).toMatchObject([{ id: task }])
})

test('a list says when its period or its Task reaches past retention', async () => {
  const { invoke, recordAll, ago, prune } = setUp()
  recordAll([{ at: ago(40), task: 'long' }, { task: 'long' }, { task: 'new' }])
  await prune()
  const said = async (query) => (await invoke('calls.list', query)).retained_since
  for (const query of [{ since: timestamp(ago(41)) }, { task: 'long' }])
    expect(await said(query)).toBe(timestamp(ago(40) + 1))
  for (const query of [{}, { since: timestamp(ago(39)) }, { task: 'new' }])
    expect(await said(query)).toBeNull()
})
