import { expect, onTestFinished, test } from 'vitest'
import { limitHistory } from '../../../../../src/main/engine/insight/retention/history-limit.ts'
import { KIB } from '../../../../../src/shared/limits.ts'
import { MINUTE, SECOND, timestamp } from '../../../../../src/shared/time.ts'
import { addServer, gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'
import { waitFor } from '../../../../support/waiting.ts'

const LIMIT = 512 * KIB

const catalogOf = (stamp) =>
  Array.from({ length: 20 }, (_, n) => tool(`t${n}`, { description: `${stamp} `.padEnd(900, 'x') }))

async function limited(settings) {
  const world = await gatewayWithServer({ tools: catalogOf('first') }, settings, {
    scheduled: false,
  })
  const { engine, server } = world
  const { db } = engine.services()
  onTestFinished(limitHistory(engine.services(), LIMIT))
  return {
    ...world,
    db,
    start: engine.clock.now(),
    async check(stamp) {
      engine.clock.jump(SECOND)
      if (stamp !== undefined) server.setTools(catalogOf(stamp))
      await engine.invoke('sources.check', { source: 'Up' })
    },
    /** What the history's tables and their indexes really take in the file. */
    bytes: () =>
      db
        .prepare(
          `SELECT sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name)
           WHERE tbl_name IN ('checks', 'catalog_versions', 'catalog_tools', 'definitions')`,
        )
        .pluck()
        .get(),
  }
}

test('an ever-changing catalog stays within the limit, and keeps what approvals and Calls need', async () => {
  const { engine, gateway, lastCall, db, check, bytes } = await limited()
  await addServer(engine, 'Quiet', { tools: [tool('quiet')] })
  await gateway.call('mcp_t0')
  await check('approved')
  await engine.invoke('sources.update', { source: 'Up', review_changes: true })
  for (let stamp = 0; stamp < 40; stamp++) await check(stamp)

  const pinned = 21 * 2 * KIB
  // History is dropped in the background, and may be under the limit before that has ended.
  await waitFor(async () => {
    expect(bytes()).toBeLessThan(LIMIT + pinned)
    const history = await engine.invoke('history.versions', { source: 'Up' })
    expect(history.total).toBeGreaterThan(5)
    expect(history.dropped_before).toBe(history.versions.at(-1).at)
    expect((await engine.invoke('system.status')).dropped_history).toMatchObject([
      { source_name: 'Up', before: history.dropped_before },
    ])
  })

  const described = (word) =>
    db.prepare('SELECT count(*) FROM definitions WHERE description LIKE ?').pluck().get(`${word} %`)
  await expect.poll(() => ['first', 'approved', '0', '39'].map(described)).toEqual([1, 20, 0, 20])
  expect((await lastCall()).native_tool_name).toBe('t0')
  expect((await engine.invoke('history.versions', { source: 'Quiet' })).dropped_before).toBeNull()
})

test('definitions that many versions share count once', async () => {
  const { engine, check } = await limited()
  for (let turn = 0; turn < 30; turn++) await check(turn % 2)
  expect(await engine.invoke('history.versions', { source: 'Up' })).toMatchObject({
    total: 31,
    dropped_before: null,
  })
})

test('why and the report say that there is no record of dropped versions', async () => {
  const { engine, check, start } = await limited()
  for (let stamp = 0; stamp < 20; stamp++) await check(stamp)
  const why = (at) =>
    engine.invoke('agents.why', { agent: 'Bot', tool: 'mcp_t0', at: timestamp(at) })
  await waitFor(() => expect(why(start)).rejects.toThrow('no record'))
  expect((await why(engine.clock.now())).callable).toBe(true)
  expect((await engine.invoke('report.get')).dropped).toMatchObject([{ of: 'catalog_changes' }])
  await waitFor(async () => {
    const { intervals, marks } = await engine.invoke('timeline.get', { source: 'Up', hours: 1 })
    expect(intervals).toMatchObject([{ state: 'active' }])
    expect(marks[1].text).toContain('Oldest catalog on record')
  })
})

test('a flood of Checks is dropped oldest first, and the timeline has no record of that time', async () => {
  const { engine, db, check, start, bytes } = await limited()
  const copy = db.prepare(
    `INSERT INTO checks (source_id, finished_at, duration_ms, version_id, tool_count)
     SELECT source_id, ?, 1, version_id, tool_count FROM checks LIMIT 1`,
  )
  db.transaction(() => {
    for (let at = start; at < start + 10 * MINUTE; at += 100) copy.run(at)
  })()
  engine.clock.jump(10 * MINUTE)
  for (let stamp = 0; stamp < 12; stamp++) await check(stamp)

  await waitFor(async () => {
    expect(bytes()).toBeLessThan(LIMIT)
    const { intervals } = await engine.invoke('timeline.get', { source: 'Up', hours: 1 })
    expect(intervals).toMatchObject([
      { state: 'no_record', since: timestamp(start) },
      { state: 'active' },
    ])
    const { outages, dropped } = await engine.invoke('report.get')
    expect([outages, dropped[0]]).toMatchObject([[], { of: 'outages', before: intervals[0].until }])
  })
})
