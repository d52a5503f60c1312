import { expect, test } from 'vitest'
import {
  AnnouncementPace,
  delayAfter,
} from '../../../../../src/main/engine/live/checks/schedule.ts'
import { KIB, MIB } from '../../../../../src/shared/limits.ts'
import { DAY, MINUTE, SECOND, timestamp } from '../../../../../src/shared/time.ts'
import { addServer, gatewayWithServer, serveGateway } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

async function watched(serverOptions, settings) {
  const world = await gatewayWithServer(serverOptions, settings)
  const { engine, server } = world
  const source = () => engine.invoke('sources.get', { source: 'Up' })
  const settled = () =>
    expect.poll(async () => (await source()).checking, { interval: 2 }).toBe(false)
  return {
    ...world,
    source,
    settled,
    lists: () => server.requests.filter(({ message }) => message?.method === 'tools/list').length,
    /** Moves the clock from Check to Check, so that none is overtaken by its own timeout. */
    async pass(ms) {
      const end = engine.clock.now() + ms
      do {
        const next = Date.parse((await source()).next_check_at) || end
        await engine.clock.advance(Math.min(next, end) - engine.clock.now())
        await settled()
      } while (engine.clock.now() < end)
    },
  }
}

const notices = ({ events }) => events.filter(({ type }) => type === 'notice')

test('a catalog is checked about every five minutes, and stays one version while it is the same', async () => {
  const { engine, server, pass, lists } = await watched({ tools: [tool('a'), tool('b')] })
  await pass(5 * MINUTE - 1)
  expect(lists()).toBe(1)
  server.setTools([{ inputSchema: { type: 'object' }, ...tool('b') }, tool('a')])
  await pass(15 * MINUTE + 1)
  expect(lists()).toBe(5)
  const count = (table) =>
    engine.services().db.prepare(`SELECT count(*) FROM ${table}`).pluck().get()
  expect([count('checks'), count('catalog_versions'), count('definitions')]).toEqual([5, 1, 2])
  expect([delayAfter(0, 0), delayAfter(0, 0.999_999)]).toEqual([4.5 * MINUTE, 5.5 * MINUTE])
})

test('a failed Check does not extend an active catalog, which expires at seven minutes', async () => {
  const { engine, server, gateway, source, pass } = await watched()
  const before = await source()
  server.setToken('changed')

  await pass(7 * MINUTE - 1)
  expect(await source()).toMatchObject({
    freshness: 'active',
    last_observed_at: before.last_observed_at,
    expires_at: before.expires_at,
    last_check: { ok: false, failure: { stage: 'auth' } },
  })
  await pass(1)
  expect(await source()).toMatchObject({
    freshness: 'expired',
    retained_tool_count: before.retained_tool_count,
  })
  expect(await gateway.names()).toEqual([])
  expect((await engine.invoke('system.status')).attention).toMatchObject([
    { kind: 'catalog_expired' },
  ])

  await pass(60 * MINUTE)
  expect(notices(engine)).toMatchObject([{ title: 'Up: catalog expired' }])
})

test('retries grow from seconds to fifteen minutes, never stop, and end with a success', async () => {
  const { engine, server, source, pass } = await watched({ token: 'unknown' })
  expect((await source()).freshness).toBe('not_observed')
  const gaps = []
  const gap = async () => Date.parse((await source()).next_check_at) - engine.clock.now()
  while (gaps.length < 11) {
    gaps.push((await gap()) / SECOND)
    await pass(await gap())
  }
  expect(gaps).toEqual([5, 10, 20, 40, 80, 160, 320, 640, 900, 900, 900])

  server.setToken(undefined)
  server.setTools([])
  await pass(await gap())
  expect((await source()).freshness).toBe('no_tools_reported')
  expect(await gap()).toBe(5 * MINUTE)
})

test('disabling stops Checks without shortening the catalog, and enabling checks at once', async () => {
  const { engine, source, pass, lists } = await watched()
  await engine.invoke('sources.update', { source: 'Up', enabled: false })
  await pass(7 * MINUTE - 1)
  expect(await source()).toMatchObject({ freshness: 'active', next_check_at: null })
  await pass(30 * MINUTE)
  expect([(await source()).freshness, lists(), notices(engine)]).toEqual(['expired', 1, []])
  expect(await engine.invoke('sources.update', { source: 'Up', enabled: true })).toMatchObject({
    freshness: 'active',
    assigned_agent_count: 1,
  })
})

test('Checks go on while calls are blocked', async () => {
  const { source, pass } = await watched({}, { calls_allowed: false })
  await pass(20 * MINUTE)
  expect((await source()).freshness).toBe('active')
})

test('a Check begun under the old settings is discarded', async () => {
  const { engine, server, gateway } = await watched({ tools: [tool('old')] })
  const next = await addServer(engine, 'Spare', { tools: [tool('new')] }, { enabled: false })
  const gate = Promise.withResolvers()
  server.intercept((message) => (message?.method === 'tools/list' ? gate.promise : false))
  server.setTools([tool('late')])
  const stale = engine.invoke('sources.check', { source: 'Up' })
  await expect
    .poll(() => server.requests.filter(({ message }) => message?.method === 'tools/list'))
    .toHaveLength(2)

  await engine.invoke('sources.update', { source: 'Up', target: { type: 'http', url: next.url } })
  gate.resolve(false)

  expect((await stale).tools).toMatchObject([{ native_tool_name: 'new' }])
  expect(await gateway.names()).toEqual(['mcp_new'])
})

test('a Check that fails a limit leaves the previous catalog in place', async () => {
  const { engine, server, gateway } = await watched({ tools: [tool('kept')] })
  server.setTools([tool('wordy', { description: 'x'.repeat(4097) })])
  expect(await engine.invoke('sources.check', { source: 'Up' })).toMatchObject({
    ok: false,
    tools: [],
    failure: { stage: 'limit', fix: { action: 'use_extended' } },
  })
  expect(await gateway.names()).toEqual(['mcp_kept'])
  await engine.invoke('sources.update', { source: 'Up', contract: 'extended' })
  expect(await gateway.names()).toEqual(['mcp_wordy'])
})

test.for([
  ['an hour of sleep', 60 * MINUTE],
  ['the clock going back by over a minute', -MINUTE - 1],
])('after %s a list waits for the Check, and no notification is raised', async ([, jump]) => {
  const { engine, server, gateway, source } = await watched({ tools: [tool('before')] })
  server.setTools([tool('before'), tool('after')])
  engine.clock.jump(jump)
  expect((await source()).freshness).toBe('expired')
  expect(await gateway.names()).toEqual(['mcp_after', 'mcp_before'])
  expect(notices(engine)).toEqual([])
})

test('waking starts a Check with nobody asking', async () => {
  const { engine, lists } = await watched()
  engine.clock.jump(60 * MINUTE)
  await engine.clock.advance(15 * SECOND)
  await expect.poll(lists).toBe(2)
})

test('a Call to an expired Source checks it first', async () => {
  const { engine, gateway, lists } = await watched()
  engine.clock.jump(8 * MINUTE)
  const answers = await Promise.all([gateway.call('mcp_echo'), gateway.call('mcp_echo')])
  expect(answers.map(({ result }) => result.isError)).toEqual([undefined, undefined])
  expect(lists()).toBe(2)
})

test('the first Checks can be held back, and a Call does not wait for that', async () => {
  const { engine, agent, lists } = await watched()
  await engine.close()
  engine.clock.jump(60 * MINUTE)
  const next = await engine.restart({ firstChecksInMs: SECOND })
  await next.clock.advance(SECOND - 1)
  expect((await next.invoke('sources.get', { source: 'Up' })).checking).toBe(false)
  expect(lists()).toBe(1)

  const { result } = await (await serveGateway(next, agent.token)).call('mcp_echo')
  expect(result.isError).toBeUndefined()
  expect(lists()).toBe(2)
})

test('a server that hangs holds up a list for ten seconds after start-up, and never again', async () => {
  const { engine, server, agent } = await watched({ tools: [tool('slow')] })
  await addServer(engine, 'Quick', { tools: [tool('quick')] })
  await engine.invoke('agents.assign', { agent: 'Bot', sources: ['Quick'] })
  server.intercept(() => true)
  await engine.close()
  engine.clock.jump(60 * MINUTE)
  const next = await engine.restart()
  const gateway = await serveGateway(next, agent.token)

  const listed = gateway.names()
  await expect
    .poll(async () => (await next.invoke('sources.get', { source: 'Quick' })).freshness)
    .toBe('active')
  await next.clock.advance(10 * SECOND)
  expect(await listed).toEqual(['mcp_quick'])
  expect(await gateway.names()).toEqual(['mcp_quick'])
})

test.for(['2025-11-25', '2026-07-28'])(
  "a server's list_changed under %s starts one Check",
  async (revision) => {
    const { engine, server, gateway, pass, lists } = await watched({ revision, tools: [tool('a')] })
    await server.waitForRequest(revision === '2026-07-28' ? 'subscriptions/listen' : 'GET')
    await pass(MINUTE)
    const scheduled = (await engine.invoke('sources.get', { source: 'Up' })).next_check_at
    server.setTools([tool('b')])
    server.announceChange()
    await expect
      .poll(async () => (await engine.invoke('sources.get', { source: 'Up' })).next_check_at)
      .not.toBe(scheduled)
    await pass(MINUTE)
    expect([await gateway.names(), lists()]).toEqual([['mcp_b'], 2])
  },
)

test('list_changed during every list causes no loop', async () => {
  const { engine, server, pass, lists } = await watched({ tools: [] })
  server.intercept((message, _req, res) => {
    if (message?.method !== 'tools/list') return false
    const answer = JSON.stringify({ jsonrpc: '2.0', id: message.id, result: { tools: [] } })
    res.writeHead(200, { 'content-type': 'text/event-stream' })
    res.end(
      `data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n\ndata: ${answer}\n\n`,
    )
    return true
  })
  await engine.invoke('sources.check', { source: 'Up' })
  await pass(4 * MINUTE)
  const early = lists()
  await pass(30 * MINUTE)
  expect(early).toBeLessThanOrEqual(6)
  expect(lists() - early).toBeLessThanOrEqual(7)
})

test('an engine that a command opened checks nothing by itself', async () => {
  const { engine, lists } = await watched()
  const next = await engine.restart({ scheduled: false })
  await next.clock.advance(60 * MINUTE)
  expect(lists()).toBe(1)
  expect(await next.invoke('calls.run', { tool: 'mcp_echo' })).toMatchObject({
    outcome: 'succeeded',
  })
  expect(lists()).toBe(2)
})

test('a Source is failing from its first failed Check to the next success, across a restart', async () => {
  const { engine, server, source, pass } = await watched()
  server.setToken('changed')
  const since = timestamp(engine.clock.now() + 5 * MINUTE)
  await pass(6 * MINUTE)
  expect(await source()).toMatchObject({ freshness: 'active', failing_since: since })

  const next = await engine.restart({ scheduled: false })
  const failingSince = async () =>
    (await next.invoke('sources.get', { source: 'Up' })).failing_since
  expect(await failingSince()).toBe(since)
  server.setToken(undefined)
  await next.invoke('sources.check', { source: 'Up' })
  expect(await failingSince()).toBeNull()
})

test("an Agent's lists bring an expired Source back, with one Check in ten seconds", async () => {
  const { engine, server, gateway, pass, settled } = await watched({ tools: [tool('a')] })
  const checks = async () => (await engine.invoke('timeline.checks', { source: 'Up' })).total
  server.setToken('changed')
  await pass(30 * MINUTE)
  const before = await checks()
  for (let list = 0; list < 5; list++) {
    expect(await gateway.names()).toEqual([])
    await settled()
  }
  expect(await checks()).toBe(before + 1)

  server.setToken(undefined)
  await pass(10 * SECOND)
  expect([await gateway.names(), await checks()]).toEqual([['mcp_a'], before + 2])
})

test('a returning network checks every Source, and starts the retries over', async () => {
  const { engine, server, source, pass } = await watched()
  server.setToken('changed')
  await pass(30 * MINUTE)
  engine.services().heartbeat.networkReturned.emit()
  await pass(0)
  expect((await source()).next_check_at).toBe(timestamp(engine.clock.now() + 5 * SECOND))
})

test('a flood of announcements sets one timer', async () => {
  const { engine } = await watched()
  const { sources, upstreams } = engine.services()
  const after = engine.clock.after
  let timers = 0
  engine.clock.after = (...given) => (timers++, after(...given))
  for (let count = 0; count < 10_000; count++) upstreams.stale.emit(sources.find('Up'))
  expect(timers).toBe(1)
})

test('a server that changes without end is followed at once, and then at a bounded pace', () => {
  const pace = new AnnouncementPace()
  const writtenBytes = 160 * KIB
  const gaps = []
  let now = 0
  while (now < DAY) {
    gaps.push(pace.dueAt(now, now) - now)
    now += gaps.at(-1)
    pace.charge(now, { foundChange: true, writtenBytes })
  }
  expect(Math.max(...gaps.slice(0, 10))).toBeLessThan(2 * SECOND)
  expect(Math.max(...gaps)).toBeLessThan(MINUTE)
  expect(gaps.length * writtenBytes).toBeLessThan(260 * MIB)
  expect(pace.dueAt(now + MINUTE, now)).toBe(now + MINUTE)
})

test('Calls that cannot connect start one Check, which finds the Source failing', async () => {
  const { engine, server, gateway, source, settled, lastCall } = await watched()
  await server.close()
  for (const name of ['mcp_echo', 'mcp_fail', 'mcp_echo', 'mcp_fail']) {
    await gateway.call(name)
    await settled()
  }
  expect((await lastCall()).reason).toBe('not_sent')
  expect(await source()).toMatchObject({
    freshness: 'active',
    failing_since: timestamp(engine.clock.now()),
  })
  expect((await engine.invoke('timeline.checks', { source: 'Up' })).total).toBe(2)
})
