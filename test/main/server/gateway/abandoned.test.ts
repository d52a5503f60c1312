import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { expect, test } from 'vitest'
import { MIB } from '../../../../src/shared/limits.ts'
import { MINUTE } from '../../../../src/shared/time.ts'
import { AGREED, CAN_ANSWER } from '../../../support/mcp-server/asking.ts'
import { waitFor } from '../../../support/waiting.ts'
import { DONE, QUESTION, withPuppet, WORK } from './puppet.ts'

const TASKS = { extensions: { 'io.modelcontextprotocol/tasks': {} } }
const TASK = { taskId: 'theirs', status: 'working', ttlMs: null, pollIntervalMs: MINUTE }
const UNANSWERED = { outcome: 'outcome_unknown', reason: 'cancelled' }

const leasesOf = (engine) =>
  engine
    .services()
    .upstreams.leases()
    .filter(({ isOwn }) => !isOwn)

test('a Call ends, and then its session, when its HTTP client dies at a question', async () => {
  const { engine, legacy, next, ended } = await withPuppet('legacy')
  const client = await legacy()
  const responding = client.post({ id: 1, method: 'tools/call', params: WORK })
  const running = await next('tools/call')
  running.say({ id: 'q', ...QUESTION })
  await (await responding).body.cancel()
  await client.request('tools/list')

  await engine.clock.advance(40 * MINUTE)
  expect(await ended()).toMatchObject(UNANSWERED)
  await engine.clock.advance(60 * MINUTE)
  await waitFor(() => expect(leasesOf(engine)).toEqual([]))
})

test('an MCP task that waits for an answer lasts for as long as its client asks after it', async () => {
  const results = {
    'tools/call': () => ({ resultType: 'task', ...TASK }),
    'tasks/get': () => ({ ...TASK, status: 'input_required', inputRequests: { go: QUESTION } }),
    'tasks/cancel': () => ({}),
  }
  const { engine, server, modern, lastCall, ended } = await withPuppet('modern', { results })
  const client = modern({ ...CAN_ANSWER, ...TASKS })
  const { taskId } = (await client.request('tools/call', WORK)).result
  async function pass(minutes) {
    for (let minute = 0; minute < minutes; minute++) {
      await engine.clock.advance(MINUTE)
      await waitFor(() => expect(leasesOf(engine)[0]?.upstream.busy).not.toBe(true), 1)
    }
  }
  for (let visit = 0; visit < 2; visit++) {
    expect((await client.request('tasks/get', { taskId })).result.status).toBe('input_required')
    await pass(25)
  }
  expect((await lastCall()).outcome).toBeNull()

  await pass(15)

  expect(await ended()).toMatchObject(UNANSWERED)
  await server.waitForRequest('tasks/cancel')
})

test('a question goes on with another Call when the one that carried it is cancelled', async () => {
  const { legacy, next, stream, answerTo } = await withPuppet('legacy')
  const client = await legacy()
  const carrier = client.start('tools/call', WORK)
  await next('tools/call')
  const asker = client.start('tools/call', WORK)
  const running = await next('tools/call')
  ;(await stream()).say({ id: 'q', ...QUESTION })
  await carrier.next()

  await client.post({ method: 'notifications/cancelled', params: { requestId: carrier.id } })

  const asked = await Promise.race([asker.next(), answerTo('q')])
  expect(asked.method).toBe(QUESTION.method)
  await client.answer(asked, AGREED)
  expect((await answerTo('q')).result).toEqual(AGREED)
  running.answer(DONE)
  expect((await asker.next()).result).toEqual(DONE)
})

test('a question that follows a result on its stream keeps no lease busy', async () => {
  const { engine, legacy, next } = await withPuppet('legacy')
  const client = await legacy()
  const heard = await client.stream()
  const call = client.request('tools/call', WORK)
  const running = await next('tools/call')
  running.say({ id: running.id, result: DONE })
  await call
  running.say({ id: 'q', ...QUESTION })
  expect((await heard.next()).method).toBe(QUESTION.method)
  expect(leasesOf(engine)[0].idle).toBe(true)
})

test('a server that asks again whenever it is refused is given up', async () => {
  const asks = () => ({ resultType: 'input_required', inputRequests: { go: QUESTION } })
  const { legacy, ended } = await withPuppet('modern', { results: { 'tools/call': asks } })
  const client = await legacy()
  const call = client.start('tools/call', WORK)
  let said = await call.next()
  for (let round = 0; said.method && round < 20; round++) {
    await client.post({ id: said.id, error: { code: -32_601, message: 'Method not found' } })
    said = await call.next()
  }
  expect(said.result?.isError).toBe(true)
  expect(await ended()).toMatchObject({ reason: 'not_continued' })
})

test('a round of over 64 questions is put to no client', async () => {
  const inputRequests = Object.fromEntries(Array.from({ length: 65 }, (_, n) => [n, QUESTION]))
  const results = { 'tools/call': () => ({ resultType: 'input_required', inputRequests }) }
  const { legacy, ended } = await withPuppet('modern', { results })
  expect((await (await legacy()).request('tools/call', WORK)).result?.isError).toBe(true)
  expect(await ended()).toMatchObject({ reason: 'not_continued' })
})

test('a server that takes no notifications is sent only so many', async () => {
  const { legacy, server, received } = await withPuppet('legacy')
  const client = await legacy()
  server.intercept((message) => message?.method === 'notifications/acme')
  const params = { text: 'x'.repeat(MIB) }
  for (let n = 0; n < 12; n++) await client.post({ method: 'notifications/acme', params })
  await client.request('ping')
  expect(received('notifications/acme').length).toBeLessThan(6)
})

test('an MCP task that has ended keeps its answer, and not its request', async () => {
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc')
  const { legacy, server } = await withPuppet('legacy', { keep_payloads: false })
  server.intercept((message, _req, res) => {
    if (message?.method !== 'tools/call') return false
    res.writeHead(200, { 'content-type': 'application/json' })
    return Boolean(res.end(JSON.stringify({ jsonrpc: '2.0', id: message.id, result: DONE })))
  })
  function used() {
    for (const request of server.requests) Object.assign(request, { body: '', message: {} })
    collect()
    return process.memoryUsage().heapUsed
  }
  const client = await legacy()
  const call = { name: 'work', task: {}, arguments: { text: 'x'.repeat(MIB) } }
  const { taskId } = (await client.request('tools/call', call)).result.task
  const before = used()
  for (let n = 0; n < 16; n++) await client.request('tools/call', call)
  expect(used() - before).toBeLessThan(10 * MIB)
  expect((await client.request('tasks/result', { taskId })).result).toMatchObject(DONE)
})
