import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { expect, onTestFinished, test } from 'vitest'
import { sourceRefusal } from '../../../../../src/main/engine/tenant/offers/facts.ts'
import { timestamp } from '../../../../../src/shared/time.ts'
import { gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

const tools = [
  tool('broken', { inputSchema: { type: 'string' } }),
  tool('either', { inputSchema: { type: 'object', anyOf: [{ required: ['a'] }] } }),
  tool('poll', { _meta: { ui: { resourceUri: 'ui://a', visibility: ['app'] } } }),
  tool('raw'),
  tool('show', { _meta: { ui: { resourceUri: 'ui://a' } } }),
]
const EXTENDED = { contract: 'extended' }
const states = ({ tools: listed }) =>
  Object.fromEntries(listed.map((it) => [it.native_tool_name, it.state]))

test('the combined endpoint neither lists, finds nor calls a Tool that is only for its App', async () => {
  const { engine, gateway, server, lastCall } = await gatewayWithServer({ tools }, EXTENDED)
  const { result } = await gateway.request('tools/list')
  expect(result.tools.map(({ name }) => name)).toEqual(['mcp_raw', 'mcp_show'])
  expect(JSON.stringify(result)).not.toContain('ui://')
  await gateway.call('mcp_poll')
  expect(await lastCall()).toMatchObject({
    reason: 'incompatible',
    error: expect.stringContaining('own App'),
  })

  await engine.invoke('agents.update', { agent: 'Bot', search_mode: true })
  const found = JSON.stringify(await gateway.call('find_tools', { query: 'poll show' }))
  expect(found).toContain('mcp_show')
  expect(found).not.toMatch(/mcp_poll|ui:/)
  await gateway.call('call_tool', { name: 'mcp_poll' })
  expect(await lastCall()).toMatchObject({ reason: 'incompatible' })
  expect(server.calls).toEqual([])
})

test.for([
  ['extended', ['either', 'poll', 'raw', 'show'], null],
  ['strict', ['raw', 'show'], 'incompatible'],
])('under %s, a client of the Source endpoint gets %j', async ([contract, names, reason]) => {
  const { agent, gateway, lastCall } = await gatewayWithServer({ tools }, { contract })
  const client = new Client({ name: 'test', version: '1' })
  const requestInit = { headers: { authorization: `Bearer ${agent.token}` } }
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${gateway.url}/Up`), { requestInit }),
  )
  onTestFinished(() => client.close())

  const { tools: listed } = await client.listTools()
  expect(listed.map(({ name }) => name)).toEqual(names)
  expect(JSON.stringify(listed).includes('ui://')).toBe(contract === 'extended')
  for (const [name, expected] of [
    ['either', reason],
    ['poll', reason],
    ['broken', 'incompatible'],
  ]) {
    await client.callTool({ name, arguments: {} })
    expect(await lastCall()).toMatchObject({ native_tool_name: name, reason: expected })
  }
})

test('the Catalog and the Agent’s lists say which Tools only the Source endpoint offers', async () => {
  const { engine } = await gatewayWithServer({ tools }, EXTENDED)
  const offered = { either: 'source_only', poll: 'source_only', raw: 'active', show: 'active' }
  expect(states(await engine.invoke('tools.list'))).toEqual({ broken: 'incompatible', ...offered })
  expect(states(await engine.invoke('tools.list', { agent: 'Bot' }))).toEqual(offered)
  expect(states(await engine.invoke('agents.tools', { agent: 'Bot' }))).toEqual(offered)
  expect(await engine.invoke('agents.get', { agent: 'Bot' })).toMatchObject({
    offered_tool_count: 4,
  })

  await engine.invoke('sources.update', { source: 'Up', calls_allowed: false })
  expect(states(await engine.invoke('tools.list')).either).toBe('blocking')
  await engine.invoke('sources.update', { source: 'Up', calls_allowed: true, contract: 'strict' })
  expect(states(await engine.invoke('tools.list', { agent: 'Bot' }))).toEqual({
    raw: 'active',
    show: 'active',
  })
})

test('why answers for the endpoint that is asked about, now and in the past', async () => {
  const { engine } = await gatewayWithServer({ tools }, EXTENDED)
  const why = (name, more) => engine.invoke('agents.why', { agent: 'Bot', tool: name, ...more })
  const fixOf = ({ steps }) => steps.find(({ ok }) => !ok).fix
  const source = 'Up'
  expect(await why('either', { source })).toMatchObject({ callable: true, source_only: true })
  expect(await why('poll', { source })).toMatchObject({ callable: true, source_only: true })
  expect(await why('broken', { source })).toMatchObject({
    reason: 'incompatible',
    source_only: false,
  })
  expect(fixOf(await why('mcp_poll'))).toContain('endpoint of Up, which offers it as poll')

  const at = timestamp(engine.clock.now())
  await engine.clock.advance(1000)
  await engine.invoke('sources.update', { source, contract: 'strict' })
  expect(fixOf(await why('either', { source }))).toContain('extended contract')
  expect(await why('either', { source, at })).toMatchObject({ callable: true })
})

test('a Tool with no model name is switched by its native name, and no switch gets lost', async () => {
  const { engine } = await gatewayWithServer({ tools }, EXTENDED)
  const off = (name) =>
    engine.invoke('agents.switchTool', { agent: 'Bot', source: 'Up', tool: name, on: false })
  expect(await off('either')).toMatchObject({ listed: true, offered_tool_count: 3 })
  expect(await off('eihter')).toMatchObject({ listed: false, offered_tool_count: 3 })
  expect(
    await engine.invoke('agents.why', { agent: 'Bot', source: 'Up', tool: 'either' }),
  ).toMatchObject({ reason: 'switched_off' })
  expect(await engine.invoke('agents.tools', { agent: 'Bot', limit: 1 })).toMatchObject({
    tools: [{ native_tool_name: 'either', switched_on: false, withheld_because: 'switched_off' }],
    other_switches: [{ source_name: 'Up', native_tool_name: 'eihter' }],
  })
})

test('a request that names no Tool obeys the Source’s assignment and policy', async () => {
  const { engine } = await gatewayWithServer()
  const { agents, sources } = engine.services()
  const up = sources.find('Up')
  const reasons = []
  for (const [operation, input] of [
    ['sources.check', {}],
    ['sources.update', { calls_allowed: false }],
    ['sources.update', { enabled: false }],
    ['sources.remove', {}],
    ['agents.unassign', { agent: 'Bot', sources: [up.id] }],
  ]) {
    await engine.invoke(operation, { source: 'Up', ...input })
    reasons.push(sourceRefusal(agents.find('Bot'), up)?.reason)
  }
  expect(reasons).toEqual([
    undefined,
    'calls_blocked',
    'source_disabled',
    'source_deleted',
    'not_assigned',
  ])
})

test('a repaired result leaves a warning on its Tool for a week, across a restart', async () => {
  const { engine, gateway } = await gatewayWithServer({ tools }, EXTENDED)
  const warnings = async (one) =>
    (await one.invoke('tools.get', { source: 'Up', native_tool_name: 'raw' })).warnings
  await gateway.call('mcp_raw', { result: { content: [] } })
  expect(await warnings(engine)).toEqual([])
  await gateway.call('mcp_raw', { result: { content: [], structuredContent: null } })
  const next = await engine.restart({ scheduled: false })
  expect(await warnings(next)).toMatchObject([
    { message: expect.stringContaining('/structuredContent') },
  ])
  await next.clock.advance(7 * 24 * 3_600_000)
  expect(await warnings(next)).toEqual([])
})

test('a Tool that only a session was listed is shown, explained and switched', async () => {
  const { engine, server } = await gatewayWithServer({ tools: [tool('raw')] }, EXTENDED)
  const { agents, checks, sessions, sources, upstreams } = engine.services()
  const source = sources.find('Up')
  const profile = { revision: '2025-11-25', info: undefined, capabilities: { roots: {} } }
  const session = sessions.start({
    key: 'k',
    kind: 'http',
    agent: agents.find('Bot'),
    source,
    profile,
  })
  server.setTools([tool('raw'), tool('list_roots')])
  await checks.listThrough(upstreams.leaseOf(source, session))
  sessions.end(session)

  const named = { agent: 'Bot', source: 'Up', tool: 'list_roots' }
  expect(states(await engine.invoke('tools.list'))).toEqual({ raw: 'active' })
  expect(states(await engine.invoke('tools.list', { agent: 'Bot' }))).toEqual({
    list_roots: 'source_only',
    raw: 'active',
  })
  expect(await engine.invoke('agents.why', named)).toMatchObject({
    callable: true,
    source_only: true,
  })
  expect(await engine.invoke('agents.switchTool', { ...named, on: false })).toMatchObject({
    listed: true,
  })
  expect(await engine.invoke('agents.tools', { agent: 'Bot', limit: 1 })).toMatchObject({
    tools: [{ model_tool_name: null, session_only: true, withheld_because: 'switched_off' }],
    other_switches: [],
  })
})
