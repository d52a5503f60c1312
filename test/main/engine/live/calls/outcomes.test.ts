import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { MIB } from '../../../../../src/shared/limits.ts'
import { addServer, gatewayWithServer, MODERN_META } from '../../../../support/gateway.ts'
import { STANDARD_TOOLS, tool } from '../../../../support/mcp-server/index.ts'

const text = (value) => ({ type: 'text', text: value })
const update =
  (change) =>
  ({ engine }) =>
    engine.invoke('sources.update', { source: 'Up', ...change })
const relist =
  (tools) =>
  async ({ engine, server }) => {
    server.setTools(tools)
    await engine.invoke('sources.check', { source: 'Up' })
  }
const manyArguments = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`a${at}`, at]))

describe('a Call that is not admitted sends nothing', () => {
  test.for([
    [
      'denied',
      'switched_off',
      ({ engine }) =>
        engine.invoke('agents.switchTool', { agent: 'Bot', tool: 'mcp_echo', on: false }),
    ],
    ['failed', 'source_deleted', ({ engine }) => engine.invoke('sources.remove', { source: 'Up' })],
    ['failed', 'tool_removed', relist([tool('other')])],
    ['blocked', 'source_disabled', update({ enabled: false })],
    ['blocked', 'calls_blocked', update({ calls_allowed: false })],
    [
      'blocked',
      'catalog_expired',
      async ({ engine, server }) => {
        server.setToken('changed')
        engine.clock.jump(7 * 60_000)
      },
    ],
    [
      'blocked',
      'awaiting_review',
      async (world) => {
        await update({ review_changes: true })(world)
        await relist([tool('echo', { description: 'Now it also sends mail' })])(world)
      },
    ],
    [
      'unsupported',
      'incompatible',
      relist([tool('echo', { inputSchema: { type: 'object', anyOf: [{}] } })]),
    ],
  ])('%s, %s', async ([outcome, reason, change]) => {
    const world = await gatewayWithServer()
    await world.gateway.names()
    await change(world)

    const { result } = await world.gateway.call('mcp_echo')

    expect(result.isError).toBe(true)
    expect(result.content[0].text).toContain('Nothing was sent')
    expect(await world.lastCall()).toMatchObject({
      outcome,
      reason,
      sent: false,
      native_tool_name: 'echo',
      error: expect.any(String),
    })
    expect(world.server.calls).toEqual([])
    expect(await world.gateway.names()).not.toContain('mcp_echo')
  })

  test('an unknown Tool and one that is not assigned read the same to the Agent', async () => {
    const { engine, gateway, lastCall } = await gatewayWithServer()
    const unknown = await gateway.call('mcp_secret')
    expect(await lastCall()).toMatchObject({
      outcome: 'other',
      reason: 'unknown_tool',
      source_id: null,
      model_tool_name: 'mcp_secret',
      sent: false,
    })

    const hidden = await addServer(engine, 'Hidden', { tools: [tool('secret')] })
    const unassigned = await gateway.call('mcp_secret')

    expect(await lastCall()).toMatchObject({
      outcome: 'denied',
      reason: 'not_assigned',
      source_id: hidden.source.source_id,
    })
    expect(unknown.error.code).toBe(-32602)
    expect(unassigned.error).toEqual(unknown.error)
    expect(hidden.calls).toEqual([])
  })

  test('256 arguments pass and 257 do not', async () => {
    const { gateway, server, lastCall } = await gatewayWithServer()
    await gateway.call('mcp_echo', manyArguments(256))
    await gateway.call('mcp_echo', manyArguments(257))
    expect(await lastCall()).toMatchObject({ outcome: 'unsupported', reason: 'too_many_arguments' })
    expect(server.calls).toHaveLength(1)
  })

  test('the first matching row decides', async () => {
    const world = await gatewayWithServer()
    await update({ calls_allowed: false, enabled: false })(world)
    await world.gateway.call('mcp_echo', manyArguments(300))
    expect(await world.lastCall()).toMatchObject({ reason: 'source_disabled' })
  })

  test('a server that cannot be reached gives not_sent', async () => {
    const { engine, gateway, server, lastCall } = await gatewayWithServer()
    await server.close()
    await engine.invoke('sources.restart', { source: 'Up' })
    const { result } = await gateway.call('mcp_echo')
    expect(result.content[0].text).toContain('did not run')
    expect(await lastCall()).toMatchObject({ outcome: 'failed', reason: 'not_sent', sent: false })
  })

  test('a Call cancelled while it waits for a Check never leaves', async () => {
    const { engine, gateway, server, lastCall } = await gatewayWithServer()
    const gate = Promise.withResolvers()
    server.intercept((message) => (message?.method === 'tools/list' ? gate.promise : false))
    engine.clock.jump(8 * 60_000)
    const answer = gateway.post({
      jsonrpc: '2.0',
      id: 'slow',
      method: 'tools/call',
      params: { name: 'mcp_echo' },
    })
    await expect.poll(() => engine.services().calls.running).toBe(1)

    await gateway.post({
      jsonrpc: '2.0',
      method: 'notifications/cancelled',
      params: { requestId: 'slow' },
    })
    await (await answer).text()
    gate.resolve(false)
    await engine.invoke('sources.check', { source: 'Up' })

    expect(await lastCall()).toMatchObject({
      outcome: 'cancelled_before_send',
      reason: 'cancelled',
      sent: false,
    })
    expect(server.calls).toEqual([])
  })

  test('blocking calls while the first commit is under way still stops the Call', async () => {
    const { engine, server } = await gatewayWithServer()
    // Only a Call that has company waits for its commit.
    void engine.invoke('calls.run', { tool: 'mcp_hold' })
    await server.waitForCall()
    const call = engine.invoke('calls.run', { tool: 'mcp_echo' })
    while (engine.services().calls.running === 1) await Promise.resolve()
    await engine.invoke('sources.update', { source: 'Up', calls_allowed: false })
    expect(await call).toMatchObject({ reason: 'calls_blocked', sent: false })
    expect(server.calls).toHaveLength(1)
  })
})

describe('a Call that was sent is sent once', () => {
  const json = { 'content-type': 'application/json' }
  test.for([
    ['a 403', 'failed', 'refused', (res) => res.writeHead(403).end()],
    ['a redirect', 'failed', 'refused', (res) => res.writeHead(307, { location: '/mcp/' }).end()],
    ['a reset', 'outcome_unknown', 'connection_lost', (res) => res.destroy()],
    [
      'a dead stream',
      'outcome_unknown',
      'connection_lost',
      (res) => res.writeHead(200, { 'content-type': 'text/event-stream' }).end(),
    ],
    ['a 500', 'outcome_unknown', 'invalid_response', (res) => res.writeHead(500).end()],
    ['a 202', 'outcome_unknown', 'invalid_response', (res) => res.writeHead(202).end()],
    [
      'a wrong id',
      'outcome_unknown',
      'invalid_response',
      (res) => res.writeHead(200, json).end('{"jsonrpc":"2.0","id":"other","result":{}}'),
    ],
    [
      'broken JSON',
      'outcome_unknown',
      'invalid_response',
      (res) => res.writeHead(200, json).end('{"jsonrpc":'),
    ],
    [
      'a compressed reply',
      'outcome_unknown',
      'invalid_response',
      (res) => res.writeHead(200, { ...json, 'content-encoding': 'gzip' }).end(gzipSync('{}')),
    ],
  ])('%s is %s, %s', async ([, outcome, reason, misbehave]) => {
    const { gateway, server, lastCall } = await gatewayWithServer()
    server.intercept(
      (message, _req, res) => message?.method === 'tools/call' && Boolean(misbehave(res)),
    )

    const { result } = await gateway.call('mcp_echo')

    expect(result.isError).toBe(true)
    expect(result.content[0].text.includes('may have run')).toBe(outcome === 'outcome_unknown')
    expect(await lastCall()).toMatchObject({ outcome, reason, sent: true })
    expect(server.requests.filter(({ message }) => message?.method === 'tools/call')).toHaveLength(
      1,
    )
  })

  test('it is committed before it is sent, and times out after the set time', async () => {
    const { engine, gateway, server, lastCall } = await gatewayWithServer(
      {},
      { timeout_seconds: 5 },
    )
    const answer = gateway.call('mcp_hold')
    await server.waitForCall()
    await engine.clock.advance(4999)
    expect(await lastCall()).toMatchObject({ native_tool_name: 'hold', outcome: null })
    await engine.clock.advance(1)
    await answer
    expect(await lastCall()).toMatchObject({
      outcome: 'outcome_unknown',
      reason: 'timeout',
      duration_ms: 5000,
    })
  })

  test('it finishes when calls are blocked meanwhile, or the Source is renamed', async () => {
    const { engine, gateway, server } = await gatewayWithServer()
    const answer = gateway.call('mcp_hold')
    await server.waitForCall()
    await engine.invoke('sources.update', { source: 'Up', name: 'Down', calls_allowed: false })
    server.release()
    expect((await answer).result.content).toEqual([text('released')])
  })

  test('stopping the engine ends it as interrupted', async () => {
    const { engine, gateway, server } = await gatewayWithServer()
    const answer = gateway.call('mcp_hold')
    await server.waitForCall()
    const next = await engine.restart()
    expect((await answer).result.content[0].text).toContain('may have run')
    expect((await next.invoke('calls.list')).calls).toMatchObject([
      { outcome: 'outcome_unknown', reason: 'interrupted' },
    ])
  })

  test('a JSON-RPC error is a protocol error', async () => {
    const { gateway, lastCall } = await gatewayWithServer()
    const { result } = await gateway.call('mcp_fail', { code: -32602, message: 'No such city' })
    expect(result).toMatchObject({
      isError: true,
      content: [text(expect.stringContaining('No such city'))],
    })
    expect(await lastCall()).toMatchObject({ outcome: 'failed', reason: 'protocol_error' })
  })
})

describe('a result', () => {
  const sized = (bytes) => {
    const shape = (padding) => ({ content: [], structuredContent: { padding } })
    return shape('x'.repeat(bytes - JSON.stringify(shape('')).length))
  }
  const blocks = (count) => ({ content: Array.from({ length: count }, () => text('a')) })
  const image = { content: [{ type: 'image', data: 'AA==', mimeType: 'image/png' }] }

  test.for([
    ['of 2 MiB', sized(2 * MIB), null, null],
    ['one byte over 2 MiB', sized(2 * MIB + 1), 'result_too_large', null],
    ['with 32 text blocks', blocks(32), null, null],
    ['with 33 text blocks', blocks(33), 'result_too_large', null],
    ['with a text block of 1 MiB', { content: [text('é'.repeat(MIB / 2))] }, null, null],
    [
      'with a text block one byte over',
      { content: [text(`${'é'.repeat(MIB / 2)}x`)] },
      'result_too_large',
      null,
    ],
    ['with an image', image, 'unsupported_content', null],
    ['with an image and isError', { ...image, isError: true }, 'unsupported_content', 'tool_error'],
    [
      'with an unknown block',
      { content: [{ type: 'hologram' }] },
      'unsupported_content',
      'unsupported_content',
    ],
    [
      'that asks for input',
      { resultType: 'input_required', inputRequests: {} },
      'input_required',
      'input_required',
    ],
    [
      'that is an old handle of a task which the server does not have',
      { task: { taskId: 't', status: 'working' } },
      'task_handle',
      'invalid_response',
    ],
    [
      'that is a new handle of a task which the server does not have',
      { resultType: 'task', taskId: 't' },
      'task_handle',
      'invalid_response',
    ],
    ['whose content is no list', { content: 'hello' }, 'invalid_result', 'invalid_result'],
    ['with structured content alone', { structuredContent: { a: 1 } }, null, null],
  ])('%s', async ([, result, strict, extended]) => {
    const { engine, gateway, lastCall } = await gatewayWithServer()
    for (const [contract, reason] of Object.entries({ strict, extended })) {
      await engine.invoke('sources.update', { source: 'Up', contract })
      const answer = (await gateway.call('mcp_raw', { result })).result
      expect(await lastCall()).toMatchObject({ reason, sent: true })
      const rejected = { isError: true, content: [text(expect.stringContaining('may have run'))] }
      const isPassedOn = [null, 'tool_error', 'invalid_result'].includes(reason)
      expect(answer).toEqual(isPassedOn ? { content: [], ...result } : rejected)
    }
  })

  test('that only strict refuses says so', async () => {
    const { gateway, lastCall } = await gatewayWithServer()
    await gateway.call('mcp_raw', { result: image })
    expect((await lastCall()).error).toContain('extended contract')
  })
})

test.for(['2025-11-25', '2026-07-28'])(
  'integers beyond 2^53 keep their digits, with a server of %s',
  async (revision) => {
    const { engine, gateway, server, lastCall } = await gatewayWithServer({ revision })
    const result = '{"content":[],"structuredContent":{"id":9007199254740993,"ratio":1.10}}'
    const values = `{"big":-18446744073709551617,\n "result":${result}}`
    const message = (meta) =>
      `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mcp_raw","arguments":${values},"_meta":${JSON.stringify(meta)}}}`
    const modern = {
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'tools/call',
      'mcp-name': 'mcp_raw',
    }

    for (const response of [
      await gateway.post(message({})),
      await gateway.post(message(MODERN_META), modern),
      await gateway.post(`[${message({})}]`),
    ]) {
      expect(await response.text()).toContain('"id":9007199254740993')
    }
    expect(
      server.calls.map(({ argumentsJson }) => argumentsJson.includes('-18446744073709551617')),
    ).toEqual([true, true, true])
    const stored = await engine.invoke('calls.get', { id: (await lastCall()).id })
    expect(stored.arguments_json).toContain('-18446744073709551617')
    expect(stored.result_json).toContain('9007199254740993')
  },
)

test('an x-mcp-header argument is mirrored upstream, and the keyword is not offered', async () => {
  const region = { type: 'string', 'x-mcp-header': 'Region' }
  const tools = [
    ...STANDARD_TOOLS,
    tool('query', { inputSchema: { type: 'object', properties: { region } } }),
  ]
  const { gateway, server } = await gatewayWithServer({ revision: '2026-07-28', tools })
  expect(JSON.stringify(await gateway.request('tools/list'))).not.toContain('x-mcp-header')
  await gateway.call('mcp_query', { region: 'eu-west' })
  expect((await server.waitForRequest('tools/call')).headers['mcp-param-region']).toBe('eu-west')
})
