import { once } from 'node:events'
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../../support/engine.ts'
import { gatewayWithServer, MODERN_META } from '../../../support/gateway.ts'
import { legacyClient } from '../../../support/raw-clients.ts'
import { DONE, withPuppet, WORK } from './puppet.ts'

const LONG = '9007199254740993'
const REVISION = 'io.modelcontextprotocol/protocolVersion'
const CLIENT = { capabilities: {}, clientInfo: { name: 'test', version: '1' } }

const message = (method, params = {}, id = 1) => ({ jsonrpc: '2.0', id, method, params })
const initialize = message('initialize', { protocolVersion: '2025-06-18', ...CLIENT })
const headersOf = (method, revision = '2026-07-28') => ({
  'mcp-protocol-version': revision,
  'mcp-method': method,
})
const modern = (method, params = {}) => [
  message(method, { _meta: MODERN_META, ...params }),
  headersOf(method),
]
const eventsOf = (stream) =>
  [...stream.matchAll(/^data: (.+)$/gm)].map(([, data]) => JSON.parse(data))

/** Reads a stream until it has said `words`, and gives all that came meanwhile. */
async function readUntil(reader, words) {
  let heard = ''
  while (!heard.includes(words)) {
    const { value, done } = await reader.read()
    if (done) throw new Error(`The stream ended before it said ${words}.`)
    heard += Buffer.from(value).toString()
  }
  return heard
}

test('each faulty request gets the status and the error code of its fault', async () => {
  const { gateway, server } = await gatewayWithServer()
  const future = { ...MODERN_META, [REVISION]: '2030-01-01' }
  const call = { name: 'mcp_echo' }
  const faults = [
    [200, -32_601, message('prompts/list')],
    [200, -32_601, message('constructor')],
    [200, -32_601, message('server/discover')],
    [404, -32_601, ...modern('prompts/list')],
    [404, -32_601, ...modern('ping')],
    [200, -32_602, message('initialize')],
    [200, -32_602, message('tools/list', { cursor: 'next' })],
    [200, -32_602, message('tools/call', { ...call, arguments: [] })],
    [200, -32_602, ...modern('subscriptions/listen')],
    [400, -32_602, message('tools/list'), headersOf('tools/list')],
    [400, -32_602, ...modern('tools/list', { _meta: { [REVISION]: '2026-07-28' } })],
    [400, -32_020, initialize, headersOf('initialize')],
    [400, -32_022, message('ping', { _meta: future }), headersOf('ping', '2030-01-01')],
    [400, -32_000, message('tools/call', call), { 'mcp-protocol-version': '1999-01-01' }],
    [400, -32_600, message('tools/call', call, null)],
    [400, -32_600, { ...message('tools/call', call), extra: 1 }],
    [400, -32_600, []],
    [400, -32_600, [message('tools/call', call), 5]],
    [400, -32_600, [initialize, message('tools/call', call, 2)]],
    [400, -32_600, [message('tools/call', { ...call, _meta: MODERN_META })]],
    [400, -32_600, Array.from({ length: 101 }, (_, id) => message('tools/call', call, id))],
  ]
  for (const [status, code, body, headers] of faults) {
    const response = await gateway.post(body, headers)
    const { error } = await response.json()
    expect({ body, got: [response.status, error.code] }).toEqual({ body, got: [status, code] })
  }
  expect(server.calls).toEqual([])
})

test.for([undefined, '*/*', 'application/json'])(
  'a client whose Accept is %s is served, in JSON',
  async (accept) => {
    const { gateway, agent } = await gatewayWithServer()
    async function post(body, more = {}) {
      const headers = {
        authorization: `Bearer ${agent.token}`,
        'content-type': 'application/json',
        ...(accept && { accept }),
        ...more,
      }
      const req = request(gateway.url, { method: 'POST', headers }).end(JSON.stringify(body))
      return JSON.parse(await text((await once(req, 'response'))[0]))
    }
    expect((await post(initialize)).result.protocolVersion).toBe('2025-06-18')
    expect((await post(...modern('server/discover'))).result).toMatchObject({
      supportedVersions: ['2026-07-28'],
      capabilities: { tools: { listChanged: true } },
      ttlMs: 0,
    })
    const batch = [message('ping'), message('tools/call', { name: 'mcp_echo' }, 2)]
    expect((await post(batch)).map(({ id }) => id)).toEqual([1, 2])
  },
)

test('a client that accepts only JSON gets its answer without the progress', async () => {
  const { gateway } = await gatewayWithServer()
  const call = message('tools/call', { name: 'mcp_progress', _meta: { progressToken: 1 } })
  const response = await gateway.post(call, { accept: 'application/json' })
  expect((await response.json()).result.content[0].text).toBe('done')
})

test.for([100_000, 3_000_000])(
  'a result of %i characters arrives whole after progress, and at the end of a batch',
  async (size) => {
    const { url, agent, next } = await withPuppet('legacy')
    const result = { content: [{ type: 'text', text: 'x'.repeat(size) }] }
    const client = await legacyClient(url, agent.token)

    const call = client.start('tools/call', { ...WORK, _meta: { progressToken: 1 } })
    const running = await next('tools/call')
    const { progressToken } = running.params._meta
    running.say({ method: 'notifications/progress', params: { progressToken, progress: 1 } })
    expect((await call.next()).method).toBe('notifications/progress')
    running.answer(result)
    expect((await call.next())?.result).toEqual(result)

    const headers = { authorization: `Bearer ${agent.token}`, 'content-type': 'application/json' }
    const body = JSON.stringify([
      message('tools/call', WORK, 'a'),
      message('tools/call', WORK, 'b'),
    ])
    const answering = fetch(url, { method: 'POST', headers, body })
    ;(await next('tools/call')).answer(DONE)
    const response = await answering
    ;(await next('tools/call')).answer(result)
    expect((await response.json()).map((it) => it.result)).toEqual([DONE, result])
  },
)

test('each request of a batch is answered as it ends, and can be cancelled alone', async () => {
  const { gateway, server } = await gatewayWithServer()
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 'a' } }
  const response = await gateway.post([
    message('tools/call', { name: 'mcp_hold' }, 'a'),
    message('tools/call', { name: 'mcp_hold' }, 'b'),
    message('ping', {}, 'c'),
  ])
  await server.waitForCall(2)
  expect((await gateway.post([cancel])).status).toBe(202)
  server.release()
  expect(eventsOf(await response.text())).toMatchObject([
    { id: 'c' },
    { id: 'a', result: { isError: true } },
    { id: 'b', result: { content: [{ text: 'released' }] } },
  ])
})

test.for(['alone', 'in a batch', 'under 2026-07-28'])(
  'a long number in _meta keeps its digits to the server and back, %s',
  async (how) => {
    const { engine, gateway } = await gatewayWithServer()
    const envelope =
      how === 'under 2026-07-28' ? `${JSON.stringify(MODERN_META).slice(1, -1)},` : ''
    const call = `{"jsonrpc":"2.0","id":${LONG},"method":"tools/call","params":{"name":"mcp_raw","arguments":{"result":{"content":[],"_meta":{"back":${LONG}}}},"_meta":{${envelope}"there":[${LONG}]}}}`
    const headers = envelope ? { ...headersOf('tools/call'), 'mcp-name': 'mcp_raw' } : {}
    const answer = await (
      await gateway.post(how === 'in a batch' ? `[${call}]` : call, headers)
    ).text()

    expect(answer).toContain(`"id":${LONG},`)
    expect(answer).toContain(`"back":${LONG}`)
    expect(
      JSON.stringify(await engine.invoke('traffic.list', { source: 'Up', whole: true })),
    ).toContain(`\\"there\\":[${LONG}]`)
  },
)

test('a subscription is acknowledged with what is honoured, and one with nothing ends', async () => {
  const { gateway } = await gatewayWithServer()
  const notifications = { promptsListChanged: true }
  const response = await gateway.post(...modern('subscriptions/listen', { notifications }))
  const _meta = { 'io.modelcontextprotocol/subscriptionId': 1 }
  const [acknowledged, end] = eventsOf(await response.text())
  expect(acknowledged.params).toEqual({ notifications: {}, _meta })
  expect(end).toMatchObject({ id: 1, result: { resultType: 'complete', _meta } })
})

test('sessions and streams outlive a restore, and hear that the list changed', async () => {
  const { engine, gateway, server } = await gatewayWithServer()
  const { file } = await engine.invoke('backup.create', { file: join(scratchFolder(), 'saved') })
  await engine.invoke('agents.update', { agent: 'Bot', search_mode: true })
  const id = (await gateway.post(initialize)).headers.get('mcp-session-id')
  const session = { 'mcp-session-id': id }
  const listen = modern('subscriptions/listen', { notifications: { toolsListChanged: true } })
  const streams = [
    await gateway.post('', session, { method: 'GET', body: undefined }),
    await gateway.post(...listen),
  ].map(({ body }) => body.getReader())

  await engine.invoke('backup.restore', { file })

  for (const stream of streams) await readUntil(stream, 'tools/list_changed')
  const { result } = await gateway.request('tools/list', {}, session)
  expect(result.tools.map(({ name }) => name)).toContain('mcp_echo')
  await gateway.request('tools/call', { name: 'mcp_echo' }, session)
  expect(server.calls).toHaveLength(1)

  await engine.invoke('agents.rotate', { agent: 'Bot' })
  expect(await readUntil(streams[1], '"result"')).toContain('subscriptionId')
})

test('a restore ends the streams of an Agent that the backup does not have', async () => {
  const { engine, gateway } = await gatewayWithServer()
  const { file } = await engine.invoke('backup.create', { file: join(scratchFolder(), 'saved') })
  const { token } = await engine.invoke('agents.add', { name: 'New', sources: ['Up'] })
  const theirs = { authorization: `Bearer ${token}` }
  const stream = await gateway.post('', theirs, { method: 'GET', body: undefined })

  await engine.invoke('backup.restore', { file })

  expect(await stream.text()).not.toContain('list_changed')
  expect((await gateway.post(message('ping'), theirs)).status).toBe(401)
})
