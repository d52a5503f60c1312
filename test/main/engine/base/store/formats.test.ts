import { cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { MIGRATIONS } from '../../../../../src/main/engine/base/store/migrations.ts'
import { openStore, storeFile } from '../../../../../src/main/engine/base/store/open.ts'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'
import { fakeClock } from '../../../../support/fake-clock.ts'

const FIXTURES = join(import.meta.dirname, '../../../../fixtures')

/** Within a minute of when the fixtures were written, so that no catalog has expired. */
function opened(format) {
  const home = scratchFolder()
  cpSync(join(FIXTURES, `format-${format}`), home, { recursive: true })
  return testEngine({
    home,
    scheduled: false,
    clock: fakeClock(Date.parse('2027-03-01T12:01:00Z')),
  })
}

test('every format has a data folder kept, which migrates to the very schema of a new one', () => {
  const formats = MIGRATIONS.map((_, at) => at + 1)
  expect(readdirSync(FIXTURES).filter((name) => name.startsWith('format-'))).toEqual(
    formats.map((format) => `format-${format}`),
  )
  const schemaOf = (db) => db.prepare('SELECT name, sql FROM sqlite_schema ORDER BY name').all()
  const fresh = openStore(storeFile(scratchFolder()))
  for (const format of formats)
    expect(schemaOf(opened(format).services().db)).toEqual(schemaOf(fresh))
  fresh.close()
})

test.each([1, 2, 3, 4])('a data folder of format %i opens whole', async (format) => {
  const { invoke, services } = opened(format)
  const crm = { source: 'CRM Production' }

  expect((await invoke('settings.get')).call_retention_days).toBe(90)
  expect((await invoke('sources.list')).sources).toMatchObject([
    {
      source_name: 'CRM Production',
      freshness: 'active',
      retained_tool_count: 4,
      awaiting_review_count: 1,
      target: { auth: { token: '‹secret-1›' } },
      last_check: { ok: true },
    },
    { source_name: 'CRM Sandbox', deleted: true, contract: 'extended', retained_tool_count: 1 },
    {
      source_name: 'Files',
      enabled: false,
      target: { command: 'files-server', args: ['--read-only'] },
    },
    { source_name: 'Orders', source_kind: 'sdk' },
  ])
  expect(
    (await invoke('tools.list')).tools.map((one) => one.model_tool_name ?? one.reasons[0]),
  ).toEqual([
    'invalid_input_schema',
    'mcp_exit',
    'mcp_fail',
    'mcp_crm_production_search',
    'mcp_crm_sandbox_search',
  ])
  expect(await invoke('history.diff', crm)).toMatchObject({ changed: 1, added: 0, removed: 0 })
  expect(
    (await invoke('playground.recall', { ...crm, native_tool_name: 'search' })).examples,
  ).toMatchObject([{ name: 'First page' }])

  const agent = services().agents.byToken('twa_db0cbb95cdef6f0057710f303b7816097edca04cfe5e71db')
  expect(agent.name).toBe('Support bot')
  const why = (tool, at) => invoke('agents.why', { agent: agent.id, tool, at })
  expect(await why('mcp_search')).toMatchObject({ callable: true, native_tool_name: 'search' })
  expect((await why('mcp_exit')).reason).toBe('switched_off')
  expect((await why('mcp_exit', '2027-03-01T12:00:01Z')).callable).toBe(true)

  expect((await invoke('analytics.query')).total).toMatchObject({
    succeeded: 10,
    failed: 1,
    outcome_unknown: 2,
    other: 1,
    confirmed_success_rate: 90.91,
  })
  const { calls } = await invoke('calls.list')
  expect(calls).toHaveLength(14)
  expect(calls[1].resolution).toMatchObject({ verdict: 'ran', note: 'Seen in the CRM' })
  expect((await invoke('calls.get', { id: calls[4].id })).arguments_json).toBe(
    '{"id":9007199254740993}',
  )
  expect((await invoke('tasks.list')).tasks).toHaveLength(1)
  expect((await invoke('report.get')).unreviewed_unknowns).toBe(1)
})

test('a data folder of format 4 keeps its whole catalog, Traffic and Playground client', async () => {
  const { invoke } = opened(4)
  const files = { source: 'Files' }

  expect((await invoke('items.list', files)).items).toMatchObject([
    { type: 'instructions', description: 'Read before you write.' },
    { type: 'prompt', name: 'summary' },
    { type: 'template', name: 'file:///{+path}' },
  ])
  const change = { items: [{ type: 'prompt', name: 'summary', kind: 'changed', breaking: true }] }
  expect(await invoke('history.diff', files)).toMatchObject(change)
  expect(await invoke('history.review', files)).toMatchObject(change)
  expect((await invoke('traffic.list', files)).messages).toContainEqual(
    expect.objectContaining({ method: 'initialize', session: 'Playground' }),
  )
  expect((await invoke('playground.state', files)).client).toMatchObject({
    revision: '2025-11-25',
    log_level: 'warning',
  })
})

test('a data folder of format 5 keeps its rules, answers, grants and invites', async () => {
  const { invoke, services } = opened(5)

  expect((await invoke('rules.list')).rules).toMatchObject([
    { action: 'ask', agent_name: 'Clerk', arguments: [{ pointer: '/amount', glob: '*' }] },
    { action: 'limit', agent_name: 'Clerk', per_minute: 1 },
    { action: 'deny', source_name: 'Files', tool: 'delete_*' },
  ])
  expect((await invoke('calls.list')).calls).toMatchObject([
    { outcome: 'succeeded', hold: null },
    { reason: 'declined', hold: { state: 'declined', waited_ms: 2000, note: 'Use staging' } },
  ])
  expect(await invoke('calls.run', { tool: 'mcp_echo', agent: 'Clerk' })).toMatchObject({
    reason: 'rate_limited',
  })
  expect((await invoke('sources.list')).sources[1].target.sandbox).toMatchObject({
    allow_read: ['/srv/docs'],
  })
  expect((await invoke('sandbox.refusals', { source: 'Files' })).refusals).toMatchObject([
    { kind: 'host', grant: 'example.com:443' },
  ])
  const invited = services().invites.byCode('twi_182e6f40cf05d6763df6c3ecf705277426e0c7b51a1cb78b')
  expect(invited.name).toBe('Clerk')
})
