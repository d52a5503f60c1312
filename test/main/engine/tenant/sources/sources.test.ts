import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { realCatalogs } from '../../../../support/catalogs.ts'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'
import { addServer, gatewayWithServer, serveGateway } from '../../../../support/gateway.ts'
import { stdioServer, tool } from '../../../../support/mcp-server/index.ts'
import { isRunning } from '../../../../support/processes.ts'

const idle = (name, target = {}) => ({
  name,
  enabled: false,
  target: { type: 'http', url: 'http://127.0.0.1:1/mcp', ...target },
})

test('a name has 1 to 100 characters of any script, and is unique ignoring case', async () => {
  const engine = testEngine()
  const add = (name) => engine.invoke('sources.add', idle(name))
  expect((await add('𝒳'.repeat(100))).source_name).toHaveLength(200)
  await expect(add('𝒳'.repeat(101))).rejects.toMatchObject({ code: 'invalid_input' })
  await expect(add('  ')).rejects.toMatchObject({ code: 'invalid_input' })
  const both = await Promise.allSettled([add('Straße É'), add('STRASSE é')])
  expect(both).toMatchObject([{ status: 'fulfilled' }, { reason: { code: 'name_taken' } }])
})

test('a deleted Source is forgotten by a name that a live one has taken since', async () => {
  const engine = testEngine()
  for (const name of ['Web', 'Other']) await engine.invoke('sources.add', idle(name))
  await engine.invoke('sources.remove', { source: 'Web' })
  await engine.invoke('sources.update', { source: 'Other', name: 'Web' })
  await engine.invoke('sources.forget', { source: 'Web' })
  expect((await engine.invoke('sources.list')).sources).toMatchObject([{ deleted: false }])
})

test.for([
  [{ url: 'example.com/mcp' }, 'https://'],
  [{ url: 'ftp://example.com' }, 'https://'],
  ...['Host', 'cookie', 'Content-Type', 'Accept-Encoding', 'Mcp-Session-Id', 'Connection'].map(
    (header) => [{ auth: { mode: 'api_key', header, key: 'k' } }, header],
  ),
  [{ auth: { mode: 'bearer', token: 'a\r\nX-Evil: 1' } }, 'line break'],
  [{ auth: { mode: 'bearer', token: 't' }, headers: { authorization: 'x' } }, 'twice'],
  [{ ca_file: '/no/such/ca.pem' }, '/no/such/ca.pem'],
  [{ auth: { mode: 'bearer', token: '‹secret-9›' } }, 'does not have'],
  [{ type: 'stdio', command: 'node', cwd: '/no/such/folder' }, '/no/such/folder'],
])('%j is refused with its cause', async ([target, cause]) => {
  const adding = testEngine().invoke('sources.add', idle('Up', target))
  await expect(adding).rejects.toMatchObject({
    code: 'invalid_input',
    message: expect.stringContaining(cause),
  })
})

test('a Source takes 1,000 Agents and no more', async () => {
  const engine = testEngine()
  await engine.invoke('sources.add', idle('Up'))
  const { agents, db, sources } = engine.services()
  db.transaction(() => {
    for (let count = 0; count < 1000; count++)
      agents.add(`Agent ${count}`, null, [sources.find('Up')])
  })()
  await expect(engine.invoke('agents.add', { name: 'One more', sources: ['Up'] })).rejects.toThrow(
    '1,000 Agents',
  )
  expect(agents.all()).toHaveLength(1000)
  expect((await engine.invoke('sources.get', { source: 'Up' })).assigned_agent_count).toBe(1000)
})

test('a deleted Source stays visible, is taken over by its name without assignments, and can be forgotten', async () => {
  const { engine, server, gateway } = await gatewayWithServer({ tools: [tool('search')] })
  await addServer(engine, 'Twin', { tools: [tool('search')] })
  const names = async () =>
    (await engine.invoke('tools.list')).tools.map((one) => one.model_tool_name)
  const qualified = ['mcp_twin_search', 'mcp_up_search']

  expect(await engine.invoke('sources.remove', { source: 'Up' })).toMatchObject({
    deleted: true,
    assigned_agent_count: 1,
    retained_tool_count: 1,
    freshness: 'active',
  })
  expect(await names()).toEqual(qualified)

  const again = await engine.invoke('sources.add', {
    name: 'UP',
    target: { type: 'http', url: server.url },
  })
  expect(again).toMatchObject({
    source_id: server.source.source_id,
    deleted: false,
    assigned_agent_count: 0,
  })
  expect([await names(), await gateway.names()]).toEqual([qualified, []])

  await expect(engine.invoke('sources.forget', { source: 'Up' })).rejects.toThrow('not deleted')
  await engine.invoke('sources.remove', { source: 'Up' })
  await engine.invoke('sources.forget', { source: 'Up' })
  expect(await names()).toEqual(['mcp_search'])
  expect((await (await engine.restart()).invoke('sources.list')).sources).toMatchObject([
    { source_name: 'Twin' },
  ])
})

test('review withholds new and changed Tools until that exact definition is approved', async () => {
  const { engine, server, gateway } = await gatewayWithServer(
    { tools: [tool('a'), tool('b')] },
    { review_changes: true },
  )
  const relist = (...tools) => (
    server.setTools(tools),
    engine.invoke('sources.check', { source: 'Up' })
  )
  const approve = (tools) => engine.invoke('sources.approve', { source: 'Up', tools })
  expect(await gateway.names()).toEqual(['mcp_a', 'mcp_b'])

  await relist(tool('a'), tool('b', { description: 'Changed' }), tool('c'))
  expect(await gateway.names()).toEqual(['mcp_a'])
  await expect(approve([{ native_tool_name: 'b', definition_hash: 'older' }])).rejects.toThrow(
    'changed again',
  )
  expect(await approve([{ native_tool_name: 'b' }])).toMatchObject({ awaiting_review_count: 1 })
  expect(await gateway.names()).toEqual(['mcp_a', 'mcp_b'])

  await relist(tool('a'), tool('b', { description: 'Changed again' }), tool('c'))
  expect(await gateway.names()).toEqual(['mcp_a'])
  await approve(undefined)
  expect(await gateway.names()).toHaveLength(3)
})

describe('a child', () => {
  async function withChild() {
    const engine = testEngine({ env: { PATH: process.env.PATH, PRIVATE: 'engine only' } })
    const cwd = scratchFolder()
    const startLog = join(cwd, 'starts')
    const target = {
      type: 'stdio',
      ...stdioServer({ stubbornGrandchild: true, startLog }),
      cwd,
      env: { MINE: 'yes' },
    }
    await engine.invoke('sources.add', { name: 'Up', target })
    const { result_json: result } = await engine.invoke('calls.run', { tool: 'mcp_process' })
    const starts = () => readFileSync(startLog, 'utf8').trim().split('\n')
    return { engine, target, starts, child: JSON.parse(JSON.parse(result).content[0].text) }
  }

  test('gets its own variables alone, outlives a rename, and starts anew for another contract', async () => {
    const { engine, child, starts } = await withChild()
    expect([child.env.MINE, child.env.PRIVATE]).toEqual(['yes', undefined])
    await engine.invoke('sources.update', { source: 'Up', name: 'Down', timeout_seconds: 9 })
    expect(starts()).toHaveLength(1)
    // It was told of client capabilities that the strict contract does not declare.
    await engine.invoke('sources.update', { source: 'Down', contract: 'strict' })
    expect(starts()).toHaveLength(2)
  })

  test.for([
    ['Restart', (engine) => engine.invoke('sources.restart', { source: 'Up' })],
    ['disabling', (engine) => engine.invoke('sources.update', { source: 'Up', enabled: false })],
    ['deleting', (engine) => engine.invoke('sources.remove', { source: 'Up' })],
    [
      'a new environment',
      (engine, target) =>
        engine.invoke('sources.update', { source: 'Up', target: { ...target, env: {} } }),
    ],
    ['exit', (engine) => engine.close()],
  ])('is ended with its whole tree by %s', async ([, end]) => {
    const { engine, target, child } = await withChild()
    await end(engine, target)
    await expect.poll(() => [child.pid, child.grandchildPid].map(isRunning)).toEqual([false, false])
  })

  test('that dies during a Call leaves its exit code and stderr, and is started again', async () => {
    const { engine } = await withChild()
    const call = await engine.invoke('calls.run', {
      tool: 'mcp_exit',
      arguments_json: '{"code":7,"stderr":"out of memory"}',
    })
    expect(call).toMatchObject({
      outcome: 'outcome_unknown',
      reason: 'connection_lost',
      error: expect.stringMatching(/7[^]*out of memory/),
    })
    expect((await engine.invoke('calls.run', { tool: 'mcp_echo' })).outcome).toBe('succeeded')
  })
})

test.skipIf(realCatalogs.length === 0)(
  'every real catalog loads at once, and both SDK clients can read the whole list',
  async () => {
    const engine = testEngine()
    const servers = await Promise.all(
      realCatalogs.map(({ name, tools }) => addServer(engine, name, { tools })),
    )
    const refused = servers
      .filter(({ source }) => !source.last_check.ok)
      .map(({ source }) => source)
    expect(refused).toMatchObject([
      {
        source_name: 'circleci',
        last_check: { failure: { stage: 'limit', message: expect.stringContaining('4,096') } },
      },
    ])
    await engine.invoke('sources.update', { source: 'circleci', contract: 'extended' })

    const { tools } = await engine.invoke('tools.list')
    expect(tools).toHaveLength(realCatalogs.flatMap((catalog) => catalog.tools).length)
    for (const one of tools) expect(one.reasons.length > 0).toBe(one.source_name === 'gitlab')
    const names = tools.flatMap((one) => one.model_tool_name ?? [])
    expect(new Set(names).size).toBe(names.length)
    expect(names.filter((name) => !/^[a-z][a-z0-9_]{0,47}$/.test(name))).toEqual([])

    const { token } = await engine.invoke('agents.add', {
      name: 'Bot',
      sources: realCatalogs.map(({ name }) => name),
    })
    const gateway = await serveGateway(engine, token)
    for (const major of [1, 2]) {
      expect(
        (await (await gateway.client(major)).listTools()).tools.map(({ name }) => name),
      ).toEqual(names)
    }
  },
)
