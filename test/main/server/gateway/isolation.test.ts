import { once } from 'node:events'
import { request } from 'node:http'
import { describe, expect, onTestFinished, test } from 'vitest'
import { BRIDGE_PROTOCOL } from '../../../../src/main/server/gateway/bridge/wire.ts'
import { addServer, MODERN_META } from '../../../support/gateway.ts'
import { AGREED, asking, ASKING_TOOL, CAN_ANSWER } from '../../../support/mcp-server/asking.ts'
import { legacyClient } from '../../../support/raw-clients.ts'
import { testRuntime } from '../../../support/runtime.ts'
import { DONE, QUESTION, REVISIONS, withPuppet, WORK } from './puppet.ts'

const ASKS = { resultType: 'input_required', inputRequests: { go: QUESTION }, requestState: 's' }

describe('a shared server', () => {
  test('is declined while two Agents without sessions each have a Call running', async () => {
    const { engine, modern, next, stream, answerTo } = await withPuppet('legacy', { share: 'all' })
    const other = await engine.invoke('agents.add', { name: 'Other', sources: ['Up'] })
    const calls = [modern(), modern(CAN_ANSWER, other.token)].map((client) =>
      client.request('tools/call', WORK),
    )
    const running = [await next('tools/call'), await next('tools/call')]
    ;(await stream()).say({ id: 'q', ...QUESTION })
    expect((await answerTo('q')).result).toEqual({ action: 'decline' })
    for (const call of running) call.answer(DONE)
    for (const { result } of await Promise.all(calls)) expect(result).toMatchObject(DONE)
  })

  test('takes a ping for the cause of no question', async () => {
    const { legacy, next, stream, answerTo } = await withPuppet('legacy', { share: 'all' })
    const [pinging, calling] = [await legacy(), await legacy()]
    const ping = pinging.request('ping')
    const pinged = await next('ping')
    const unasked = await stream()
    unasked.say({ id: 'nobody’s', ...QUESTION })
    expect((await answerTo('nobody’s')).result).toEqual({ action: 'decline' })

    const call = calling.start('tools/call', WORK)
    const running = await next('tools/call')
    unasked.say({ id: 'the Call’s', ...QUESTION })
    expect((await call.next()).method).toBe(QUESTION.method)
    running.answer(DONE)
    pinged.answer({})
    expect((await ping).result).toEqual({})
  })

  test('never gets a client’s roots', async () => {
    const { legacy, next, answerTo } = await withPuppet('legacy', { share: 'all' })
    const call = (await legacy({ roots: {} })).request('tools/call', WORK)
    const running = await next('tools/call')
    running.say({ id: 'q', method: 'roots/list' })
    expect((await answerTo('q')).error.code).toBe(-32_601)
    running.answer(DONE)
    expect((await call).result).toEqual(DONE)
  })

  test('asks a modern client nothing that only its first client declared', async () => {
    const results = { 'tools/call': () => ASKS }
    const { legacy, modern, ended } = await withPuppet('modern', { share: 'all', results })
    await legacy()
    expect((await modern({}).request('tools/call', WORK)).result.isError).toBe(true)
    expect(await ended()).toMatchObject({ reason: 'not_continued' })
  })

  test('tells of an update only those who subscribed to that resource, or above it', async () => {
    const { legacy, stream } = await withPuppet('legacy', {
      share: 'all',
      capabilities: { resources: { subscribe: true } },
      results: { 'resources/subscribe': () => ({}) },
    })
    const client = await legacy()
    const heard = await client.stream()
    await client.request('resources/subscribe', { uri: 'db://users/1' })
    for (const uri of ['db://users/12', 'db://users/1/name']) {
      ;(await stream()).say({ method: 'notifications/resources/updated', params: { uri } })
    }
    expect((await heard.next()).params.uri).toBe('db://users/1/name')
  })
})

test('answers without a state continue no Call of another window', async () => {
  const { began, finished, intercept } = asking()
  const runtime = await testRuntime()
  const server = { revision: REVISIONS.modern, tools: [ASKING_TOOL], intercept }
  await addServer(runtime, 'Up', server, { contract: 'extended' })
  const { token } = await runtime.invoke('agents.add', { name: 'Bot', sources: ['Up'] })
  const _meta = { ...MODERN_META, 'io.modelcontextprotocol/clientCapabilities': CAN_ANSWER }

  async function callFrom(key, more) {
    const headers = {
      connection: 'upgrade',
      upgrade: BRIDGE_PROTOCOL,
      authorization: `Bearer ${token}`,
    }
    const [, socket] = await once(request(`${runtime.url}/mcp/Up`, { headers }).end(), 'upgrade')
    onTestFinished(() => void socket.destroy())
    const params = { name: 'ask', arguments: { n: 1 }, _meta, ...more }
    for (const line of [{ key }, { jsonrpc: '2.0', id: 1, method: 'tools/call', params }]) {
      socket.write(`${JSON.stringify(line)}\n`)
    }
    await once(socket, 'data')
  }
  await callFrom('the-key-of-one-window')
  await callFrom('the-key-of-another-window', { inputResponses: { go: AGREED } })

  expect({ began, finished }).toEqual({ began: [1, 1], finished: [] })
})

test('the combined endpoint passes on no request of a server’s that it does not know', async () => {
  const { gateway, agent, next, answerTo } = await withPuppet('legacy')
  const client = await legacyClient(gateway.url, agent.token)
  const call = client.request('tools/call', { name: 'mcp_work' })
  const running = await next('tools/call')
  running.say({ id: 'q', method: 'acme/peek' })
  expect((await answerTo('q')).error.code).toBe(-32_601)
  running.answer(DONE)
  expect((await call).result).toEqual(DONE)
})

describe('policy', () => {
  const CHANGES = {
    'its Tool is switched off': [
      'agents.switchTool',
      { agent: 'Bot', tool: 'mcp_work', on: false },
    ],
    'its Source is blocked': ['sources.update', { source: 'Up', calls_allowed: false }],
    'its Source is unassigned': ['agents.unassign', { agent: 'Bot', sources: ['Up'] }],
  }

  async function askedAtCombined(era, ask) {
    const made = await withPuppet(era)
    const client = await legacyClient(made.gateway.url, made.agent.token, CAN_ANSWER)
    const call = client.start('tools/call', { name: 'mcp_work' })
    const running = await made.next('tools/call')
    ask(running)
    const question = await call.next()
    return { ...made, call, running, agree: () => client.answer(question, AGREED) }
  }

  test.for(Object.entries(CHANGES))('a Call has no further round once %s', async ([, change]) => {
    const made = await askedAtCombined('modern', (running) => running.answer(ASKS))
    await made.engine.invoke(...change)
    await made.agree()
    expect(await made.ended()).toMatchObject({ outcome: 'other', reason: 'not_continued' })
    expect((await made.call.next()).result.isError).toBe(true)
    expect(made.received('tools/call')).toHaveLength(1)
  })

  test.for(Object.entries(CHANGES))(
    'a waiting server gets no consent once %s',
    async ([, change]) => {
      const made = await askedAtCombined('legacy', (running) =>
        running.say({ id: 'q', ...QUESTION }),
      )
      await made.engine.invoke(...change)
      await made.agree()
      expect((await made.answerTo('q')).error.message).toMatch(/did not send the answer/)
      made.running.answer(DONE)
      expect((await made.call.next()).result).toEqual(DONE)
    },
  )

  test('a Call without an id does not reach the server as a notification', async () => {
    const { legacy, server, received } = await withPuppet('legacy')
    const client = await legacy()
    await client.post({ method: 'tools/call', params: WORK })
    await client.post({ method: 'notifications/acme' })
    await server.waitForRequest('notifications/acme')
    expect(received('tools/call')).toEqual([])
  })

  test('a read that waits for its server to start is not sent once its Source is blocked', async () => {
    const { engine, modern, server, received } = await withPuppet('legacy')
    server.intercept((message) => message?.method === 'initialize')
    const read = modern().request('resources/read', { uri: 'a://1' })
    await server.waitForRequest('initialize', 2)
    // That one stays unanswered. The Check that follows a change greets the server too.
    server.intercept(undefined)
    await engine.invoke('sources.update', { source: 'Up', calls_allowed: false })
    expect((await read).error.message).toMatch(/block/i)
    expect(received('resources/read')).toEqual([])
  })

  test('a blocked Source is not told a log level', async () => {
    const { engine, legacy, received } = await withPuppet('legacy', {
      capabilities: { logging: {} },
      results: { 'logging/setLevel': () => ({}) },
    })
    const client = await legacy()
    await engine.invoke('sources.update', { source: 'Up', calls_allowed: false })
    await client.request('logging/setLevel', { level: 'debug' })
    expect(received('logging/setLevel')).toEqual([])
  })
})

test('two clients of one Agent that declare different things settle on one legacy session', async () => {
  const { modern, received } = await withPuppet('legacy', { results: { 'tools/call': () => DONE } })
  const clients = [modern(CAN_ANSWER), modern({ roots: {} })]
  for (const client of [...clients, ...clients]) await client.request('tools/call', WORK)
  const [, ...told] = received('initialize').map(({ message }) => message.params.capabilities)
  expect(told).toEqual([CAN_ANSWER, { ...CAN_ANSWER, roots: {} }])
})
