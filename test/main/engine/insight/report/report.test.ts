import { expect, test } from 'vitest'
import { MINUTE, SECOND, timestamp } from '../../../../../src/shared/time.ts'
import { gatewayWithServer } from '../../../../support/gateway.ts'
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
        since: timestamp(start + 7 * MINUTE),
        duration_ms: 13 * MINUTE,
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
    outages: [{ duration_ms: 3 * MINUTE, ongoing: false }],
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
      since: timestamp(start + 7 * MINUTE),
      until: timestamp(start + 72 * MINUTE),
      duration_ms: 5 * MINUTE,
      ongoing: true,
    },
  ])
})
