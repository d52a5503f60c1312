import { expect, test } from 'vitest'
import { DAY } from '../../../../../src/shared/time.ts'
import { recordingEngine } from '../../../../support/recorded-calls.ts'

/** The plan of every statement that `work` prepares. */
async function plansDuring(db, work) {
  const prepare = db.prepare.bind(db)
  const statements = []
  db.prepare = (sql) => {
    statements.push(sql)
    return prepare(sql)
  }
  await work()
  delete db.prepare
  return statements.map((sql) => {
    const unbound = sql.replaceAll(/\?|@\w+/g, '(0 + 1)')
    return prepare(`EXPLAIN QUERY PLAN ${unbound}`)
      .all()
      .map((step) => step.detail)
      .join('\n')
  })
}

test.each([
  ['calls.list', {}],
  ['calls.list', { agent: 'a1', outcome: 'succeeded' }],
  ['calls.list', { tool: 'mcp_lookup', cursor: '9000000000000000' }],
  ['calls.list', { task: 'task-a1' }],
  ['calls.list', { query: 'lookup' }],
  ['calls.unknown', {}],
  ['calls.unknown', { source: 's1' }],
  ['tasks.list', {}],
  ['tasks.list', { agent: 'a1' }],
  ['tasks.list', { source: 's1', reason: 'timeout' }],
  ['analytics.query', { over_time: true, by: 'source' }],
  ['analytics.query', { by: 'tool' }],
  ['analytics.query', { native_tool: 'lookup', by: 'agent' }],
  ['analytics.toolSuccess', { agent: 'a1' }],
])('%s %j reads no table that grows with the Calls whole', async (name, input) => {
  const { invoke, services, db, clock, recordAll } = recordingEngine()
  recordAll([{ at: clock.now() - DAY }, { outcome: 'outcome_unknown', reason: 'timeout' }])
  await services.tally.catchUp()
  const plans = (await plansDuring(db, () => invoke(name, input))).join('\n')
  expect(plans).toMatch(/SEARCH (calls|rollups|tasks)/)
  expect(plans).not.toMatch(/SCAN (calls|rollups|tasks|payloads)\b|AUTOMATIC/)
  expect(plans).not.toMatch(/SCAN unknown_calls(?! USING.*unreviewed)/)
  expect(plans).not.toMatch(/SEARCH rollups USING PRIMARY KEY \(grain=\?\)/)
})

test('a tally reaches each Call and each roll-up by its key, and sorts nothing', async () => {
  const { services, db, record } = recordingEngine()
  record()
  const plans = (await plansDuring(db, () => services.tally.catchUp())).join('\n')
  expect(plans).toContain('SEARCH calls USING INTEGER PRIMARY KEY (rowid=?)')
  expect(plans).toContain('SEARCH rollups USING PRIMARY KEY (grain=? AND bucket=? AND scope_id=?)')
  expect(plans).not.toMatch(/SCAN (calls|rollups|tasks|payloads|call_subjects)\b|TEMP B-TREE/)
})
