import { mkdirSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { expect, test } from 'vitest'
import { proofOf } from '../../../../src/main/server/engine-record.ts'
import { INITIALIZE } from '../../../support/bridge.ts'
import { scratchFolder } from '../../../support/engine.ts'
import { addServer, MODERN_META } from '../../../support/gateway.ts'
import { stdioServer, tool } from '../../../support/mcp-server/index.ts'
import { send } from '../../../support/runtime.ts'
import { apiCaller } from '../catalog-api/caller.ts'
import { serving } from './serving.ts'

const FILE_SERVER = join(
  import.meta.dirname,
  '../../../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js',
)

test.each([1, 2])('the SDK %d client calls a Tool at both endpoints, as remote', async (major) => {
  const { runtime, token, team } = await serving()
  await addServer(runtime, 'Up', {}, { contract: 'extended' })
  await runtime.invoke('agents.assign', { agent: 'Ann', sources: ['Up'] })

  for (const [path, name] of Object.entries({ '/mcp': 'mcp_echo', '/mcp/Up': 'echo' })) {
    const client = await team.client(major, token, path)
    const result = await client.callTool({ name, arguments: { text: 'from afar' } })
    expect(JSON.stringify(result)).toContain('from afar')
  }

  const { sessions } = await runtime.invoke('sessions.list', { memory: false })
  expect(new Set(sessions.map((it) => it.remote_address))).toEqual(new Set(['127.0.0.1']))
})

test('it has no administration, Tool Hosts, dashboard or Apps, even for the owner', async () => {
  const { runtime, team } = await serving({ dashboardDir: scratchFolder() })
  const headers = { authorization: `Bearer ${runtime.ownerToken}` }
  const posts = ['invoke/agents.list', 'session', 'link', 'hand-over'].map((it) => `/admin/${it}`)

  for (const path of [...posts, '/host/register', '/host/publish']) {
    expect([path, (await team.post(path, {}, headers)).status]).toEqual([path, 404])
  }
  for (const path of ['/', '/index.html', '/admin/events', '/admin/hello/a']) {
    expect([path, (await team.send(path, { headers })).status]).toEqual([path, 404])
  }
  const host = `${crypto.randomUUID()}.localhost`
  expect((await team.send('/', { headers: { host } })).status).toBe(403)
  expect((await team.ping(runtime.ownerToken)).status).toBe(401)
  await expect(send(`http://127.0.0.1:${team.port}/mcp`)).rejects.toThrow(/hang up|RESET/)
})

test('it answers to its own names, and to no page of another origin', async () => {
  const advertise = 'Tools.Example.test:443'
  const { runtime, token, team } = await serving()
  const status = async (headers) => (await team.ping(token, headers)).status

  expect(await status({ host: 'localhost:1' })).toBe(200)
  expect(await status({ host: 'tools.example.test' })).toBe(403)
  expect(await status({ origin: 'https://elsewhere.test' })).toBe(403)
  expect(await status({ origin: team.url.replace('https', 'http') })).toBe(403)

  expect(await runtime.invoke('team.update', { advertise })).toMatchObject({
    listen_url: 'https://tools.example.test',
    fingerprint: team.fingerprint,
    certificate_fits: false,
  })
  expect(await status({ host: 'tools.example.test' })).toBe(200)
})

test('a POST that offers another upgrade is served as it is', async () => {
  const { token, team } = await serving()
  const { body } = await team.ping(token, { connection: 'upgrade', upgrade: 'h2c' })
  expect(body).toEqual({ jsonrpc: '2.0', id: 1, result: {} })
})

test('the catalog API takes a proof only for the origin that was asked', async () => {
  const { runtime, team } = await serving()
  const { issued, proof } = await apiCaller(runtime)
  const path = `/tenants/${issued.tenant_id}/tool-sources`
  async function status(origin, options = {}) {
    const headers = {
      authorization: `DPoP ${issued.access_token}`,
      dpop: await proof(origin + path),
    }
    return (await team.send(path, { headers, ...options })).status
  }

  expect(await status(team.url)).toBe(200)
  expect(await status(team.url.replace('https', 'http'))).toBe(401)
  expect(await status(runtime.url)).toBe(401)
  expect(await status(runtime.url, { path: runtime.url + path })).toBe(403)
  expect((await team.send('/openapi.json')).body.servers).toEqual([{ url: team.url }])
})

test('a remote bridge gives no folder, variables or arguments, even with the proof', async () => {
  const { runtime, token, team } = await serving()
  const key = 'a-key-of-one-bridge'
  const launch = { folder: import.meta.dirname, env: { A: 'b' }, args: ['--all'] }
  const socket = await team.upgrade(token)
  const proof = proofOf(runtime.ownerToken, 'bridge', key)
  socket.write(`${JSON.stringify({ key, proof, launch })}\n`)
  socket.write(
    `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: INITIALIZE })}\n`,
  )

  await expect
    .poll(() => runtime.services().sessions.all())
    .toMatchObject([{ kind: 'bridge', launch: undefined, remote: '127.0.0.1' }])
})

test('a remote client’s roots do not move the folders of a real file server', async () => {
  const { runtime, token, team } = await serving()
  const above = realpathSync(scratchFolder())
  const shared = join(above, 'shared')
  mkdirSync(shared)
  const target = { type: 'stdio', command: process.execPath, args: [FILE_SERVER, shared] }
  await runtime.invoke('sources.add', { name: 'Files', target })
  await runtime.invoke('agents.assign', { agent: 'Ann', sources: ['Files'] })
  let asked = 0
  const capabilities = { roots: { listChanged: true } }
  const client = await team.client(1, token, '/mcp/Files', { capabilities }, (it) =>
    it.setRequestHandler(ListRootsRequestSchema, () => {
      asked++
      return { roots: [{ uri: pathToFileURL(above).href }] }
    }),
  )

  await client.listTools()
  await client.sendRootsListChanged()
  const list = (path) => client.callTool({ name: 'list_directory', arguments: { path } })

  expect((await list(shared)).isError).toBeFalsy()
  expect(JSON.stringify(await list(above))).toContain('Access denied')
  expect(asked).toBe(0)
})

test('a server that asks a remote client for roots anyway gets none', async () => {
  const { runtime, token, team } = await serving()
  const given = []
  function intercept({ id, method, params } = {}, _req, res) {
    if (method !== 'tools/call') return false
    given.push(params)
    const result = { resultType: 'input_required', inputRequests: { r: { method: 'roots/list' } } }
    res.writeHead(200, { 'content-type': 'application/json' })
    res.end(JSON.stringify({ jsonrpc: '2.0', id, result }))
    return true
  }
  const server = { tools: [tool('where')], revisions: ['2026-07-28'], intercept }
  await addServer(runtime, 'Up', server, { contract: 'extended', share: 'session' })
  await runtime.invoke('agents.assign', { agent: 'Ann', sources: ['Up'] })
  let asked = 0
  const old = await team.client(1, token, '/mcp/Up', { capabilities: { roots: {} } }, (it) =>
    it.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: [{ uri: `file:///${++asked}` }],
    })),
  )
  await old.callTool({ name: 'where', arguments: { by: 'old' } }).catch(() => {})

  const params = {
    name: 'where',
    arguments: { by: 'new' },
    inputResponses: { r: { roots: [{ uri: 'file:///unasked' }] } },
    _meta: { ...MODERN_META, 'io.modelcontextprotocol/clientCapabilities': { roots: {} } },
  }
  const { body } = await team.post(
    '/mcp/Up',
    { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
    {
      authorization: `Bearer ${token}`,
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'tools/call',
      'mcp-name': 'where',
    },
  )

  expect(given.map((it) => it.arguments.by)).toEqual(['old', 'new'])
  expect(asked).toBe(0)
  expect(JSON.stringify(given)).not.toContain('roots')
  expect(body.result?.inputRequests).toBeUndefined()
})

test('a command’s stderr is in the admin’s records, and in nothing that a member is told', async () => {
  const { runtime, token, team } = await serving()
  const stderr = 'what another Agent asked for'
  const add = (name, options) =>
    runtime.invoke('sources.add', { name, target: { type: 'stdio', ...stdioServer(options) } })
  await Promise.all([add('Dies', { stderr }), add('Broken', { stderr, exitCode: 3 })])
  await runtime.invoke('agents.assign', { agent: 'Ann', sources: ['Dies', 'Broken'] })
  async function told(source, method, params) {
    const message = { jsonrpc: '2.0', id: 1, method, params }
    const { body } = await team.post(`/mcp/${source}`, message, {
      authorization: `Bearer ${token}`,
    })
    return JSON.stringify(body)
  }

  const answers = [
    await told('Dies', 'tools/call', { name: 'exit', arguments: { code: 3 } }),
    await told('Broken', 'initialize', INITIALIZE),
    await told('Broken', 'prompts/list', {}),
  ]
  expect(answers).toEqual(answers.map(() => expect.stringContaining('exited with code 3')))
  expect(answers[0]).toMatch(/may have run/)
  expect(answers.join()).not.toContain(stderr)
  const [{ id }] = (await runtime.invoke('calls.list', {})).calls
  expect(JSON.stringify(await runtime.invoke('calls.get', { id }))).toContain(stderr)
})
