import { describe, expect, test } from 'vitest'
import { MINUTE, SECOND } from '../../../../src/shared/time.ts'
import { gatewayWithServer } from '../../../support/gateway.ts'
import { AGREED, asking, ASKING_TOOL, CAN_ANSWER } from '../../../support/mcp-server/asking.ts'
import { STANDARD_TOOLS } from '../../../support/mcp-server/index.ts'
import { legacyClient, modernClient } from '../../../support/raw-clients.ts'
import { waitFor } from '../../../support/waiting.ts'

const REVISIONS = { legacy: '2025-11-25', modern: '2026-07-28' }
const ASK = { name: 'ask', arguments: { n: 1 } }

async function withAskingServer(era, settings = {}) {
  const { began, finished, intercept } = asking()
  const tools = [ASKING_TOOL, ...STANDARD_TOOLS]
  const made = await gatewayWithServer(
    { revision: REVISIONS[era], tools, intercept },
    { contract: 'extended', ...settings },
  )
  const url = `${made.gateway.url}/Up`
  const ended = () =>
    waitFor(async () => {
      const call = await made.lastCall()
      expect(call.outcome).not.toBeNull()
      return call
    })
  const modern = modernClient(url, made.agent.token, CAN_ANSWER)
  const legacy = () => legacyClient(url, made.agent.token, CAN_ANSWER)
  return { ...made, url, began, finished, ended, modern, legacy }
}

const answering = (results) => (message, _req, res) => {
  const result = results[message?.method]
  if (!result) return false
  res.writeHead(200, { 'content-type': 'application/json' })
  res.end(JSON.stringify({ jsonrpc: '2.0', id: message.id, result }))
  return true
}

function retryOf({ result: { inputRequests, requestState } }, answer = AGREED) {
  return { ...ASK, requestState, inputResponses: { [Object.keys(inputRequests)[0]]: answer } }
}

describe.each(['legacy', 'modern'])('with a %s server', (era) => {
  const unanswered =
    era === 'modern'
      ? { outcome: 'other', reason: 'not_continued' }
      : { outcome: 'outcome_unknown', reason: 'cancelled' }

  test('a state works once, for its own Agent and its own Call', async () => {
    const { engine, url, modern, began, finished, ended } = await withAskingServer(era)
    const other = await engine.invoke('agents.add', { name: 'Other', sources: ['Up'] })
    const retry = retryOf(await modern.request('tools/call', ASK))
    expect(retry.requestState).not.toContain('at 1')

    const refused = [
      modern.request('tools/call', { ...retry, requestState: 'at 1' }),
      modern.request('tools/call', { ...retry, arguments: { n: 2 } }),
      modern.request('tools/call', { ...retry, name: 'echo' }),
      modernClient(url, other.token, CAN_ANSWER).request('tools/call', retry),
    ]
    for (const { error } of await Promise.all(refused)) expect(error.code).toBe(-32_602)
    expect(finished).toEqual([])

    expect((await modern.request('tools/call', retry)).result.content[0].text).toBe('{"n":1}')
    expect((await modern.request('tools/call', retry)).error.code).toBe(-32_602)
    expect({ began, finished }).toEqual({ began: [1], finished: [1] })
    expect(await ended()).toMatchObject({ outcome: 'succeeded' })
    expect((await engine.invoke('calls.list')).calls).toHaveLength(1)
  })

  test('a client that drops the state does not make the Call run twice', async () => {
    const { modern, began, finished } = await withAskingServer(era)
    const retry = retryOf(await modern.request('tools/call', ASK))
    await modern.request('tools/call', { ...retry, requestState: undefined })
    expect({ began, finished }).toEqual({ began: [1], finished: [1] })
  })

  test('a state expires after 10 minutes, and the Call ends unanswered', async () => {
    const { engine, modern, finished, ended, lastCall } = await withAskingServer(era)
    const retry = retryOf(await modern.request('tools/call', ASK))
    await engine.clock.advance(10 * MINUTE - 1)
    expect((await lastCall()).outcome).toBeNull()

    await engine.clock.advance(1)

    expect(await ended()).toMatchObject(unanswered)
    expect((await modern.request('tools/call', retry)).error.code).toBe(-32_602)
    expect(finished).toEqual([])
  })

  test('a Call ends unanswered with its session', async () => {
    const { legacy, finished, ended } = await withAskingServer(era)
    const client = await legacy()
    expect((await client.start('tools/call', ASK).next()).method).toBe('elicitation/create')
    await client.end()
    expect(await ended()).toMatchObject(unanswered)
    expect(finished).toEqual([])
  })

  test('a Call is interrupted when Toolwatch stops between its rounds', async () => {
    const { engine, modern } = await withAskingServer(era)
    await modern.request('tools/call', ASK)
    const { calls } = await (await engine.restart()).invoke('calls.list')
    expect(calls).toMatchObject([{ outcome: 'outcome_unknown', reason: 'interrupted' }])
  })

  test('a Call between rounds can end while the engine drains', async () => {
    const { engine, modern, finished } = await withAskingServer(era)
    const retry = retryOf(await modern.request('tools/call', ASK))
    const drained = engine.drain()
    expect((await modern.request('tools/call', { name: 'echo' })).error.message).toMatch(/stopping/)
    await modern.request('tools/call', retry)
    await drained
    expect(finished).toEqual([1])
  })

  test('the time that a person takes does not count against the timeout', async () => {
    const { engine, legacy, ended } = await withAskingServer(era, { timeout_seconds: 5 })
    const client = await legacy()
    const call = client.start('tools/call', ASK)
    const question = await call.next()
    await engine.clock.advance(4 * MINUTE)
    await client.answer(question, AGREED)
    expect((await call.next()).result.content[0].text).toBe('{"n":1}')
    expect(await ended()).toMatchObject({ outcome: 'succeeded' })
  })

  test('an answer that holds a Toolwatch token never reaches the server', async () => {
    const { agent, server, modern } = await withAskingServer(era)
    const leak = { action: 'accept', content: { note: agent.token } }
    await modern.request('tools/call', retryOf(await modern.request('tools/call', ASK), leak))
    expect(server.requests.length).toBeGreaterThan(2)
    expect(JSON.stringify(server.requests)).not.toContain(agent.token)
  })

  test('a question that the Playground has no answer to is cancelled', async () => {
    const { engine, server } = await withAskingServer(era)
    await engine.invoke('calls.run', { tool: 'mcp_ask', arguments_json: '{"n":1}' })
    expect(server.requests.map(({ body }) => body).join()).toContain('{"action":"cancel"}')
  })
})

test('a legacy server may wait for a legacy client for longer than any limit', async () => {
  const { engine, legacy, ended } = await withAskingServer('legacy')
  const client = await legacy()
  const call = client.start('tools/call', ASK)
  const question = await call.next()
  await engine.clock.advance(45 * MINUTE)
  await client.answer(question, AGREED)
  await call.next()
  expect(await ended()).toMatchObject({ outcome: 'succeeded' })
})

test('a silent Call has no limit under extended but the 30 minutes in all', async () => {
  const { engine, server, modern, lastCall, ended } = await withAskingServer('modern')
  const call = modern.request('tools/call', { name: 'hold' })
  await server.waitForCall(1)
  await engine.clock.advance(30 * MINUTE - SECOND)
  expect((await lastCall()).outcome).toBeNull()
  await engine.clock.advance(SECOND)
  expect((await call).result.isError).toBe(true)
  expect(await ended()).toMatchObject({ outcome: 'outcome_unknown', reason: 'timeout' })
})

test('a task id that Toolwatch did not issue is refused unsent', async () => {
  const { server, legacy } = await withAskingServer('legacy')
  const client = await legacy()
  for (const method of ['tasks/get', 'tasks/result', 'tasks/cancel']) {
    expect((await client.request(method, { taskId: 'theirs' })).error.code).toBe(-32_602)
  }
  expect(JSON.stringify(server.requests)).not.toContain('theirs')
})

test('a stop waits for a client that is polling for the result of its MCP task', async () => {
  const task = { taskId: 'theirs', status: 'working', pollIntervalMs: 1000 }
  const results = { 'tools/call': { resultType: 'task', ...task }, 'tasks/get': task }
  const { engine, gateway, agent } = await gatewayWithServer(
    { revision: '2026-07-28', intercept: answering(results) },
    { contract: 'extended' },
  )
  const extensions = { 'io.modelcontextprotocol/tasks': {} }
  const client = modernClient(`${gateway.url}/Up`, agent.token, { extensions })
  const { taskId } = (await client.request('tools/call', { name: 'echo' })).result
  await client.request('tasks/get', { taskId })
  results['tasks/get'] = { ...task, status: 'completed', result: { content: [] } }
  const drained = engine.drain()
  await engine.clock.advance(SECOND)
  await drained

  let hasStopped = false
  const stopping = gateway.resultsFetched().then(() => (hasStopped = true))
  await engine.clock.advance(SECOND)
  expect(hasStopped).toBe(false)

  expect((await client.request('tasks/get', { taskId })).result.status).toBe('completed')
  await stopping
})
