import { existsSync, lstatSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { textOf, writeBelow, writeClient } from '../../../../support/client-files.ts'
import { startHttpServer, tool } from '../../../../support/mcp-server/index.ts'
import {
  engineAtHome,
  everythingIn,
  FILES,
  importAll,
  imported,
  NO_KEYCHAIN,
  offered,
  SECRET,
  serversIn,
  serverUrl,
  WITH_SECRET,
} from './support.ts'

describe.each(Object.keys(FILES))('%s', (client) => {
  test('connect then undo, across a restart, gives back the same bytes', async () => {
    const { engine, file, connect } = await imported(client, WITH_SECRET)
    const original = `\uFEFF${textOf(file).replaceAll('\n', '\r\n')}`
    writeFileSync(file, original)
    const done = await connect()
    const { toolwatch, ...others } = serversIn(file, client)
    const token = toolwatch.env.TOOLWATCH_TOKEN
    expect(others).toEqual({})
    expect(toolwatch.args.at(-1)).toBe('bridge')
    expect(textOf(file)).toMatch(/^\uFEFF\S+ mine\r\n/)
    expect(statSync(file).mode & 0o777).toBe(0o600)
    expect(engine.services().agents.byToken(token).id).toBe(done.agent_id)
    expect(await offered(engine, done.agent_id)).toEqual(['mcp_find_order', 'mcp_refund'])
    expect(JSON.stringify(done) + everythingIn(engine.home)).not.toMatch(
      new RegExp(`${SECRET}|${token}`),
    )

    const next = await engine.restart()
    expect(await next.invoke('clients.undo', { client })).toMatchObject({ restored: ['shop'] })
    expect(textOf(file)).toBe(original)
    expect(next.services().agents.byToken(token)).toBeUndefined()
    expect([...next.keychain.entries.values()]).toEqual([SECRET])
  })
})

test.each([
  ['claude-code', { type: 'http' }, 'url', 'headers'],
  ['windsurf', {}, 'serverUrl', 'headers'],
  ['codex', { tool_timeout_sec: 1800 }, 'url', 'http_headers'],
  ['cline', { type: 'streamableHttp' }, 'url', 'headers'],
])(
  'over HTTP, %s gets an entry in its own form, in a new file',
  async (client, fields, url, headers) => {
    const { engine } = engineAtHome()
    const { file } = await engine.invoke('clients.connect', { client, http: true })
    expect(serversIn(file, client).toolwatch).toMatchObject({
      ...fields,
      [url]: 'http://127.0.0.1:7337/mcp',
      [headers]: { Authorization: expect.stringMatching(/^Bearer twa_/) },
    })
    await engine.invoke('clients.undo', { client })
    expect(existsSync(file)).toBe(false)
  },
)

test('the preview gives old and new names, and changes nothing', async () => {
  const { engine, file, original } = await imported('claude-code')
  const { servers } = await engine.invoke('clients.previewConnect', { client: 'claude-code' })
  expect(servers[0].tools[0]).toEqual({
    old_name: 'mcp__shop__findOrder',
    new_name: 'mcp__toolwatch__mcp_find_order',
  })
  expect(textOf(file)).toBe(original)
  expect((await engine.invoke('agents.list')).agents).toEqual([])
})

test('a server that would lose something stays in the client, with the reason', async () => {
  const { engine, userHome } = engineAtHome()
  const capabilities = { tools: {}, prompts: {} }
  const config = {
    mcpServers: {
      prompts: { url: await serverUrl({ capabilities }) },
      failing: { url: await serverUrl({ token: 'other' }) },
      relative: { command: 'a', args: ['.'], disabled: true },
      roots: { command: 'npx', args: ['@modelcontextprotocol/server-filesystem'], disabled: true },
    },
    projects: { [userHome]: { mcpServers: { project: { url: await serverUrl() } } } },
  }
  writeBelow(userHome, '.claude.json', config)
  await importAll(engine)
  config.mcpServers.later = { command: 'later' }
  const file = writeBelow(userHome, '.claude.json', config)
  const { servers } = await engine.invoke('clients.connect', {
    client: 'claude-code',
    take_out: true,
  })
  expect(servers.map((it) => [it.name, it.assigned, it.stays_because])).toEqual([
    ['prompts', true, expect.stringContaining('has prompts')],
    ['failing', true, expect.stringContaining('did not succeed')],
    ['relative', false, expect.stringContaining('open project')],
    ['roots', false, expect.stringContaining('roots')],
    ['later', false, 'It has not been imported.'],
    ['project', false, expect.stringContaining('open project')],
  ])
  expect(JSON.parse(textOf(file))).toMatchObject(config)
})

test.each([
  ['codex', { disabled_tools: ['refund'] }],
  ['gemini-cli', { includeTools: ['findOrder'] }],
])('Tools that were off in %s stay off', async (client, entry) => {
  const { engine, connect } = await imported(client, entry)
  expect(await offered(engine, (await connect()).agent_id)).toEqual(['mcp_find_order'])
})

test('a Tool switched off in the client after a first set-up is off after the next', async () => {
  const { engine, userHome, file, connect } = await imported('cursor')
  await connect({ take_out: false })
  const servers = serversIn(file, 'cursor')
  servers.shop.disabledTools = ['refund']
  writeBelow(userHome, '.cursor/mcp.json', { mcpServers: servers })
  const { agent_id: agent } = await connect()
  expect(await offered(engine, agent)).toEqual(['mcp_find_order'])
  await engine.invoke('agents.switchTool', { agent, tool: 'mcp_refund', on: true })
  expect(await offered(engine, (await connect()).agent_id)).toHaveLength(2)
})

test('an entry whose secret was replaced stays in the client until its Connection is updated', async () => {
  const { engine, file, connect, original } = await imported('cursor', WITH_SECRET)
  writeFileSync(file, original.replace(SECRET, `${SECRET}-staging`))
  expect((await connect()).servers).toMatchObject([{ assigned: false, taken_out: false }])
  expect((await importAll(engine)).connections).toMatchObject([
    { status: 'update', imported: true },
  ])
  expect((await connect()).servers).toMatchObject([{ assigned: true, taken_out: true }])
})

test('a token renewed in Toolwatch brings no entry back into the client', async () => {
  const { engine, connect } = await imported('cursor', WITH_SECRET)
  await connect()
  const { target } = await engine.invoke('sources.get', { source: 'shop' })
  const auth = { mode: 'bearer', token: `${SECRET}-renewed` }
  await engine.invoke('sources.update', { source: 'shop', target: { ...target, auth } })
  expect((await connect()).servers).toMatchObject([{ assigned: true, taken_out: true }])
})

test('a server stays while its Tools await review, or its contract is strict', async () => {
  const { engine, userHome } = engineAtHome()
  const server = await startHttpServer({ tools: [tool('findOrder')] })
  onTestFinished(server.close)
  writeClient(userHome, 'cursor', { shop: { url: server.url } })
  await importAll(engine)
  async function reasonAfter(change) {
    await engine.invoke('sources.update', { source: 'shop', ...change })
    const { servers } = await engine.invoke('clients.previewConnect', { client: 'cursor' })
    return servers[0].stays_because
  }
  expect(await reasonAfter({ contract: 'strict', review_changes: true })).toContain('strict')
  server.setTools([tool('refund')])
  expect(await reasonAfter({ contract: 'extended' })).toContain('await review')
})

test('connecting again keeps one Agent, ends the old token and can still be undone', async () => {
  const { engine, file, connect, original } = await imported('cursor', WITH_SECRET)
  const first = await connect()
  const token = serversIn(file, 'cursor').toolwatch.env.TOOLWATCH_TOKEN
  expect((await connect({ take_out: false, http: true })).agent_id).toBe(first.agent_id)
  expect(Object.keys(serversIn(file, 'cursor'))).toEqual(['toolwatch'])
  expect(engine.services().agents.byToken(token)).toBeUndefined()
  await engine.invoke('clients.undo', { client: 'cursor' })
  expect(textOf(file)).toBe(original)
  expect((await engine.invoke('agents.list')).agents).toEqual([])
})

test("undo keeps the user's edits, a linked file and an Agent that the user made", async () => {
  const { engine, userHome, file, connect, original } = await imported('zed')
  const real = join(userHome, 'dotfile.json')
  renameSync(file, real)
  symlinkSync(real, file)
  await engine.invoke('agents.add', { name: 'Mine' })
  await connect({ agent: 'Mine' })
  const token = serversIn(file, 'zed').toolwatch.env.TOOLWATCH_TOKEN
  writeFileSync(real, textOf(real).replace('dark', 'light'))
  await engine.invoke('clients.undo', { client: 'zed' })
  expect(textOf(real)).toBe(original.replace('dark', 'light'))
  expect(lstatSync(file).isSymbolicLink()).toBe(true)
  expect((await engine.invoke('agents.list')).agents).toMatchObject([{ name: 'Mine' }])
  expect(engine.services().agents.byToken(token)).toBeUndefined()
})

describe('with no keychain', () => {
  test('a config without secrets is connected and undone', async () => {
    const { engine, file, connect, original } = await imported(
      'cursor',
      {},
      { keychain: NO_KEYCHAIN },
    )
    expect((await connect()).servers).toMatchObject([{ taken_out: true }])
    await (await engine.restart()).invoke('clients.undo', { client: 'cursor' })
    expect(textOf(file)).toBe(original)
  })

  test.each([
    ['cursor', { headers: { 'X-Api-Key': '${env:SHOP_KEY}' } }],
    ['codex', { bearer_token_env_var: 'SHOP_KEY' }],
  ])('an entry of %s that only names a secret is taken out', async (client, entry) => {
    const overrides = { keychain: NO_KEYCHAIN, env: { SHOP_KEY: SECRET } }
    const { connect } = await imported(client, entry, overrides)
    expect((await connect()).servers).toMatchObject([{ taken_out: true }])
  })

  test('an entry with a secret under a key that we do not read is not taken out', async () => {
    const { engine, file, connect, original } = await imported(
      'cursor',
      { note: SECRET },
      { keychain: NO_KEYCHAIN },
    )
    await expect(connect()).rejects.toMatchObject({ code: 'keychain_unavailable' })
    expect(textOf(file)).toBe(original)
    expect((await engine.invoke('agents.list')).agents).toEqual([])
  })
})

test('print gives a working entry and writes no file', async () => {
  const { engine, file, connect, original } = await imported('cursor')
  const { snippet, agent_id } = await connect({ print: true })
  const token = JSON.parse(snippet).mcpServers.toolwatch.env.TOOLWATCH_TOKEN
  expect(engine.services().agents.byToken(token).id).toBe(agent_id)
  expect(textOf(file)).toBe(original)
})

test('what cannot be done is refused with the cause, and leaves no Agent', async () => {
  const { engine, userHome } = engineAtHome()
  const connect = (client, more) => engine.invoke('clients.connect', { client, ...more })
  const file = writeBelow(userHome, '.cursor/mcp.json', '{ "mcpServers": ')
  writeBelow(userHome, '.codeium', 'a file where the folder should be')
  await expect(connect('cursor')).rejects.toThrow(/Line 1, column 17/)
  await expect(connect('windsurf')).rejects.toThrow(/cannot be written/)
  await expect(connect('claude-desktop', { http: true })).rejects.toThrow(/Use the bridge/)
  await expect(engine.invoke('clients.undo', { client: 'windsurf' })).rejects.toThrow(
    /not connected/,
  )
  expect(textOf(file)).toBe('{ "mcpServers": ')
  expect((await engine.invoke('agents.list')).agents).toEqual([])
})
