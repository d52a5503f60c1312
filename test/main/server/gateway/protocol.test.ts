import { once } from 'node:events'
import { request as httpRequest } from 'node:http'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MIB } from '../../../../src/shared/limits.ts'
import {
  gatewayWithServer,
  lastMessage,
  MODERN_META,
  serveGateway,
} from '../../../support/gateway.ts'
import { tool } from '../../../support/mcp-server/index.ts'

const message = (method, params, id = 1) => ({ jsonrpc: '2.0', id, method, params })
const initialize = (protocolVersion) =>
  message('initialize', {
    protocolVersion,
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  })
const modern = (method, name) => ({
  'mcp-protocol-version': '2026-07-28',
  'mcp-method': method,
  ...(name && { 'mcp-name': name }),
})
const answerOf = async (response) => JSON.parse(lastMessage(await (await response).text()))
const sessionOf = async (gateway) => ({
  'mcp-session-id': (await gateway.post(initialize('2025-11-25'))).headers.get('mcp-session-id'),
})

test.for(['2025-03-26', '2025-06-18', '2025-11-25'])(
  'a client of %s is answered in its revision',
  async (revision) => {
    const { gateway } = await gatewayWithServer()
    expect((await answerOf(gateway.post(initialize(revision)))).result).toMatchObject({
      protocolVersion: revision,
      capabilities: { tools: { listChanged: true } },
    })
  },
)

test('a list of 2026-07-28 is private and never cached', async () => {
  const { gateway } = await gatewayWithServer()
  const { result } = await gateway.request(
    'tools/list',
    { _meta: MODERN_META },
    modern('tools/list'),
  )
  expect(result).toMatchObject({ resultType: 'complete', ttlMs: 0, cacheScope: 'private' })
  expect(result.nextCursor).toBeUndefined()
})

test('a request gets the same answer alone, in a batch, and with its name encoded', async () => {
  const { gateway } = await gatewayWithServer({ revision: '2026-07-28' }, { contract: 'extended' })
  const results = [
    { content: [{ type: 'image', data: 'AA==', mimeType: 'image/png' }] },
    { content: [], structuredContent: { a: [1] } },
    { content: [], structuredContent: 'text' },
    { resultType: 'input_required' },
  ]
  const calls = [
    ['mcp_echo', { a: 'é\n' }],
    ['mcp_fail', {}],
    ['mcp_fail', { code: -1 }],
    ['nothing', {}],
    ...results.map((result) => ['mcp_raw', { result }]),
  ]

  for (const [name, values] of calls) {
    const params = { name, arguments: values }
    const direct = await answerOf(gateway.post(message('tools/call', params)))
    expect(await answerOf(gateway.post([message('tools/call', params)]))).toEqual(direct)

    const request = message('tools/call', { ...params, _meta: MODERN_META })
    const [plain, encoded] = await Promise.all(
      [name, `=?base64?${btoa(name)}?=`].map((header) =>
        answerOf(gateway.post(request, modern('tools/call', header))),
      ),
    )
    for (const answer of [plain, encoded]) delete answer.result?._meta
    expect(encoded).toEqual(plain)
  }
  expect(await answerOf(gateway.post([message('tools/list')]))).toEqual(
    await answerOf(gateway.post(message('tools/list'))),
  )
  const list = (cursor) =>
    answerOf(
      gateway.post(message('tools/list', { cursor, _meta: MODERN_META }), modern('tools/list')),
    )
  expect(await list('')).toEqual(await list(undefined))
})

test('headers that disagree with the body send nothing', async () => {
  const { gateway, server } = await gatewayWithServer()
  const request = message('tools/call', { name: 'mcp_echo', _meta: MODERN_META })
  for (const headers of [
    modern('tools/call', 'mcp_other'),
    modern('tools/list', 'mcp_echo'),
    modern('tools/call'),
    {},
  ]) {
    const response = await gateway.post(request, headers)
    expect([response.status, (await response.json()).error.code]).toEqual([400, -32020])
  }
  expect(server.calls).toEqual([])
})

test.for([10, 40_000])('a result of %i repeats reaches the Agent whole', async (repeats) => {
  const { gateway } = await gatewayWithServer()
  const result = { content: [{ type: 'text', text: 'é😀'.repeat(repeats) }] }
  const call = message('tools/call', { name: 'mcp_raw', arguments: { result } }, 'é')
  expect(await answerOf(gateway.post(call))).toEqual({ jsonrpc: '2.0', id: 'é', result })
})

test("a session outlives a restart, ends on DELETE, and is nobody else's", async () => {
  const { engine, agent, gateway } = await gatewayWithServer()
  const session = await sessionOf(gateway)
  const next = await engine.restart()
  const mine = await serveGateway(next, agent.token)
  const theirs = await serveGateway(
    next,
    (await next.invoke('agents.add', { name: 'Other' })).token,
  )
  const status = async (through, init) =>
    (await through.post(message('ping'), session, init)).status

  expect([await status(mine), await status(theirs)]).toEqual([200, 404])
  expect(await status(mine, { method: 'DELETE' })).toBe(200)
  expect(await status(mine)).toBe(404)
})

test('a cancellation stops the Call of its own session alone, and going away stops none', async () => {
  const { gateway, server, engine } = await gatewayWithServer()
  const [first, second] = [await sessionOf(gateway), await sessionOf(gateway)]
  const leaving = new AbortController()
  const kept = gateway.post(message('tools/call', { name: 'mcp_hold' }), first, {
    signal: leaving.signal,
  })
  await server.waitForCall(1)
  const cancelled = gateway.post(message('tools/call', { name: 'mcp_hold' }), second)
  const running = await server.waitForCall(2)

  leaving.abort()
  await expect(kept).rejects.toThrow(/abort/)
  await gateway.post(
    { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } },
    second,
  )
  await Promise.all([running.cancelled, cancelled])
  server.release()

  await expect
    .poll(async () => (await engine.invoke('calls.list')).calls.map(({ outcome }) => outcome))
    .toEqual(['outcome_unknown', 'succeeded'])
})

test.for(['agents.rotate', 'agents.remove'])(
  '%s refuses the old token at once, and ends its streams and Calls',
  async (operation) => {
    const { engine, gateway, server } = await gatewayWithServer()
    const listen = message('subscriptions/listen', {
      notifications: { toolsListChanged: true },
      _meta: MODERN_META,
    })
    const streams = [
      await gateway.post('', {}, { method: 'GET', body: undefined }),
      await gateway.post(listen, modern('subscriptions/listen')),
    ]
    const held = gateway.call('mcp_hold')
    await server.waitForCall()

    await engine.invoke(operation, { agent: 'Bot' })

    expect((await gateway.post(message('tools/list'))).status).toBe(401)
    await Promise.all(streams.map((stream) => stream.text()))
    expect((await held).error.message).toContain('may have run')
    expect((await engine.invoke('system.status')).refused_tokens).toBe(1)
  },
)

test('a request of 16 MiB or 256 levels passes, and one past either is refused', async () => {
  const { gateway } = await gatewayWithServer()
  const status = async (body) => (await gateway.post(body)).status
  const call = (value) =>
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mcp_release","arguments":{"a":${value}}}}`
  const sized = (bytes) => call(`"${'x'.repeat(bytes - call('""').length)}"`)
  const nested = (levels) => call('['.repeat(levels - 3) + ']'.repeat(levels - 3))

  expect([await status(sized(16 * MIB)), await status(sized(16 * MIB + 1))]).toEqual([200, 413])
  expect([
    await status(nested(256)),
    await status(nested(257)),
    await status(nested(4 * MIB)),
  ]).toEqual([200, 400, 400])
})

test('an endless request is refused and cut off', async () => {
  const { gateway, agent } = await gatewayWithServer()
  const req = httpRequest(gateway.url, {
    method: 'POST',
    headers: { authorization: `Bearer ${agent.token}`, 'content-type': 'application/json' },
  })
  const chunk = Buffer.alloc(MIB, ' ')
  let sent = 0
  const pour = () => req.write(chunk, (error) => error || req.destroyed || (++sent < 200 && pour()))
  req.on('error', () => {})
  pour()
  const [response] = await once(req, 'response')
  await new Promise((resolve) => req.socket.on('close', resolve))
  expect(response.statusCode).toBe(413)
  expect(sent).toBeLessThan(100)
})

test('arbitrary JSON as a request never crashes the engine or gets a 5xx', async () => {
  const { gateway, engine } = await gatewayWithServer()
  const anyOr = (...usual) =>
    fc.oneof(fc.constantFrom(...usual), fc.constantFrom(...usual), fc.jsonValue({ maxDepth: 2 }))
  const params = fc.record(
    {
      name: anyOr('mcp_echo', '__proto__'),
      arguments: anyOr({}),
      _meta: anyOr(MODERN_META, { progressToken: 1 }),
      cursor: anyOr(''),
      requestId: anyOr(1),
    },
    { requiredKeys: [] },
  )
  const request = fc.record({
    jsonrpc: anyOr('2.0'),
    id: anyOr(1, 'a', undefined),
    method: anyOr(
      'tools/call',
      'tools/list',
      'initialize',
      'notifications/cancelled',
      'server/discover',
    ),
    params,
  })
  const bodies = fc.oneof(request, request, fc.array(request, { maxLength: 2 }), fc.jsonValue())
  const headers = fc.constantFrom({}, {}, modern('tools/call', 'mcp_echo'), {
    'mcp-protocol-version': 'soon',
  })

  await fc.assert(
    fc.asyncProperty(bodies, headers, async (body, sent) => {
      const response = await gateway.post(JSON.stringify(body), sent)
      await response.text()
      expect(response.status).toBeLessThan(500)
    }),
    { seed: 5, numRuns: 400 },
  )
  expect((await gateway.call('mcp_echo')).result.isError).toBeUndefined()
  expect(engine.services().calls.running).toBe(0)
})

test('a stopping engine lets running Calls finish, and admits no more', async () => {
  const { engine, gateway, server } = await gatewayWithServer()
  const held = gateway.call('mcp_hold')
  await server.waitForCall()
  const drained = engine.drain()
  expect((await gateway.post(message('tools/call', { name: 'mcp_echo' }))).status).toBe(503)
  server.release()
  await drained
  expect((await held).result.isError).toBeUndefined()
})

test('in search mode two Tools are offered, and a found Tool is called and recorded as itself', async () => {
  const tools = [tool('create_invoice', { description: 'Bill a customer' }), tool('delete_user')]
  const { engine, gateway, server, lastCall } = await gatewayWithServer({ tools })
  await engine.invoke('agents.update', { agent: 'Bot', search_mode: true })
  await engine.invoke('agents.switchTool', { agent: 'Bot', tool: 'mcp_delete_user', on: false })
  const find = async (query) => (await gateway.call('find_tools', { query })).result.content[0].text

  expect(await gateway.names()).toEqual(['find_tools', 'call_tool'])
  expect(JSON.parse(await find('bill customer')).tools).toMatchObject([
    { name: 'mcp_create_invoice', inputSchema: { type: 'object' } },
  ])
  expect(await find('delete user')).not.toContain('mcp_delete_user')

  await gateway.call('call_tool', { name: 'mcp_create_invoice', arguments: { amount: 5 } })
  expect(await lastCall()).toMatchObject({
    native_tool_name: 'create_invoice',
    model_tool_name: 'mcp_create_invoice',
    outcome: 'succeeded',
  })
  await gateway.call('call_tool', { name: 'mcp_delete_user' })
  expect(await lastCall()).toMatchObject({ reason: 'switched_off' })
  expect(server.calls).toMatchObject([{ argumentsJson: '{"amount":5}' }])
})

test("an Agent's token, cookies and session never go upstream, and a session id is no credential", async () => {
  const { gateway, server, agent } = await gatewayWithServer()
  const session = await sessionOf(gateway)
  const call = message('tools/call', { name: 'mcp_echo' })
  expect((await gateway.post(call, { ...session, authorization: '' })).status).toBe(401)
  await answerOf(gateway.post(call, { ...session, cookie: 'mine=alone' }))

  expect(server.calls).toHaveLength(1)
  for (const own of [agent.token, session['mcp-session-id'], 'mine=alone']) {
    expect(JSON.stringify(server.requests)).not.toContain(own)
  }
})

test('a session that outlived a restart is told once that its list may have changed', async () => {
  const { engine: first, gateway: before, agent } = await gatewayWithServer()
  const old = await sessionOf(before)
  const gateway = await serveGateway(await first.restart({ scheduled: false }), agent.token)
  const heard = async (session, streams) => {
    const open = () => gateway.post('', session, { method: 'GET', body: null })
    const opened = await Promise.all(Array.from({ length: streams }, open))
    await gateway.post('', session, { method: 'DELETE', body: null })
    const texts = await Promise.all(opened.map((stream) => stream.text()))
    return texts.filter((text) => text.includes('list_changed')).length
  }
  expect(await heard(old, 2)).toBe(1)
  expect(await heard(await sessionOf(gateway), 1)).toBe(0)
})

test('an Agent is told once that a connection was lost, and that the Tool may have run', async () => {
  const { gateway } = await gatewayWithServer()
  const { text } = (await gateway.call('mcp_exit')).result.content[0]
  expect(text.match(/before the server answered/g)).toHaveLength(1)
  expect(text).toContain('may have run')
})
