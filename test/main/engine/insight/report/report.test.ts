import { expect, test } from 'vitest'
import { DAY, MINUTE, SECOND, timestamp } from '../../../../../src/shared/time.ts'
import { addServer, gatewayWithServer } from '../../../../support/gateway.ts'
import { STANDARD_TOOLS, tool } from '../../../../support/mcp-server/index.ts'

async function passMinutes(engine, minutes) {
  for (let step = 0; step < minutes * 12; step++) {
    await engine.clock.advance(5 * SECOND)
    if (engine.services().checks.isChecking(engine.services().sources.find('Up')))
      await engine.invoke('sources.check', { source: 'Up' })
  }
}

test('a quiet period reports nothing', async () => {
  const { engine, gateway } = await gatewayWithServer()
  await gateway.call('mcp_echo')
  expect(await engine.invoke('report.get')).toMatchObject({
    outages: [],
    downtime: [],
    catalog_changes: [],
    failures: [],
    safety_blocks: 0,
    unreviewed_unknowns: 0,
  })
})

test('the report tells an outage, with its cause and Agents, from our own downtime', async () => {
  const { engine, server, gateway, agent } = await gatewayWithServer()
  const start = engine.clock.now()
  await gateway.call('mcp_fail')
  await gateway.call('mcp_fail')
  await gateway.call('mcp_exit')
  await gateway.call('mcp_echo', { token: agent.token })

  server.setToken('changed')
  await passMinutes(engine, 20)
  expect((await engine.invoke('report.get')).outages).toMatchObject([{ ongoing: true }])
  server.setToken(undefined)
  server.setTools([...STANDARD_TOOLS.slice(1), tool('new')])
  await engine.invoke('sources.check', { source: 'Up' })
  await engine.close()
  engine.clock.jump(60 * MINUTE)
  const next = await engine.restart()
  await next.invoke('sources.check', { source: 'Up' })

  expect(await next.invoke('report.get')).toMatchObject({
    outages: [
      {
        source_name: 'Up',
        since: timestamp(start + 5 * MINUTE),
        duration_ms: 15 * MINUTE,
        withheld_ms: 13 * MINUTE,
        ongoing: false,
        cause: { stage: 'auth' },
        agents: [{ name: 'Bot' }],
      },
    ],
    downtime: [{ since: timestamp(start + 20 * MINUTE), duration_ms: 60 * MINUTE }],
    catalog_changes: [{ source_name: 'Up', added: 1, removed: 1, breaking: 1 }],
    failures: [
      { reason: 'tool_error', count: 2 },
      { reason: 'connection_lost', count: 1 },
    ],
    safety_blocks: 1,
    unreviewed_unknowns: 1,
  })
  const earlier = await next.invoke('report.get', { until: timestamp(start + 10 * MINUTE) })
  expect(earlier).toMatchObject({
    outages: [{ duration_ms: 5 * MINUTE, withheld_ms: 3 * MINUTE, ongoing: false }],
    downtime: [],
    catalog_changes: [],
  })
})

test('an outage that goes on through our own downtime is one, without that time', async () => {
  const { engine, server } = await gatewayWithServer()
  const start = engine.clock.now()
  server.setToken('changed')
  await passMinutes(engine, 10)
  await engine.close()
  engine.clock.jump(60 * MINUTE)
  const next = await engine.restart()
  await passMinutes(next, 2)
  expect((await next.invoke('report.get')).outages).toMatchObject([
    {
      since: timestamp(start + 5 * MINUTE),
      until: timestamp(start + 72 * MINUTE),
      duration_ms: 7 * MINUTE,
      withheld_ms: 5 * MINUTE,
      ongoing: true,
    },
  ])
})

test('a failure too short to expire the catalog is an outage, with its cause', async () => {
  const { engine, server } = await gatewayWithServer()
  server.setToken('changed')
  await engine.invoke('sources.check', { source: 'Up' })
  server.setToken(undefined)
  await passMinutes(engine, 1)
  expect((await engine.invoke('report.get')).outages).toMatchObject([
    { duration_ms: 5 * SECOND, withheld_ms: 0, ongoing: false, cause: { stage: 'auth' } },
  ])
})

test('time before the first Source, over 30 days ago or still to come is not on record', async () => {
  const { engine } = await gatewayWithServer()
  const start = engine.clock.now()
  const report = (since, until) =>
    engine.invoke('report.get', { since: timestamp(since), until: timestamp(until) })
  await passMinutes(engine, 1)
  expect((await report(start - DAY, start + DAY)).on_record).toEqual({
    since: timestamp(start),
    until: timestamp(start + MINUTE),
  })
  expect((await report(start - DAY, start)).on_record).toBeNull()
  expect((await report(start + DAY, start + 2 * DAY)).on_record).toBeNull()
  engine.clock.jump(40 * DAY)
  expect(await report(start, start + DAY)).toMatchObject({ on_record: null, downtime: [] })
})

test('the report keeps to one Source, or to the Calls and Sources of one Agent', async () => {
  const { engine, server, gateway, agent } = await gatewayWithServer()
  const other = await addServer(engine, 'Other', { tools: [tool('a')] })
  await engine.invoke('agents.add', { name: 'Second', sources: ['Other'] })
  await gateway.call('mcp_fail')
  await gateway.call('mcp_echo', { token: agent.token })
  await gateway.call('mcp_exit')
  other.setTools([tool('b')])
  await engine.invoke('sources.check', { source: 'Other' })
  server.setToken('changed')
  await engine.invoke('sources.check', { source: 'Up' })
  await engine.clock.advance(SECOND)

  async function counts(filter) {
    const report = await engine.invoke('report.get', filter)
    const lists = [report.outages, report.catalog_changes, report.failures]
    return [...lists.map(({ length }) => length), report.safety_blocks, report.unreviewed_unknowns]
  }
  expect(await counts({})).toEqual([1, 1, 2, 1, 1])
  for (const filter of [{ source: 'Up' }, { agent: 'Bot' }])
    expect(await counts(filter)).toEqual([1, 0, 2, 1, 1])
  for (const filter of [{ source: 'Other' }, { agent: 'Second' }])
    expect(await counts(filter)).toEqual([0, 1, 0, 0, 0])
})
