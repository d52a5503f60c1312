import { once } from 'node:events'
import { request } from 'node:http'
import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { ByteBudget } from '../../../../src/main/server/gateway/transport/byte-budget.ts'
import { IN_FLIGHT, KIB, MIB } from '../../../../src/shared/limits.ts'
import { testEngine } from '../../../support/engine.ts'
import { addServer, serveGateway } from '../../../support/gateway.ts'
import { STANDARD_TOOLS, tool } from '../../../support/mcp-server/tools.ts'
import { send, testRuntime } from '../../../support/runtime.ts'

/** More than the kernel buffers for a socket that nobody reads. */
const BIG_RESULT = { content: [{ type: 'text', text: 'x'.repeat(12 * MIB) }] }
/** Room for one Call of 100 KiB from each of two Agents, but not for two from one. */
const ONE_LARGE_CALL = { runningBytes: MIB }
const LARGE = { text: 'x'.repeat(100 * KIB) }

const call = (name, values = {}, id = 1) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: values },
})
const cancellation = (requestId) => ({
  jsonrpc: '2.0',
  method: 'notifications/cancelled',
  params: { requestId },
})

async function setUp(limits) {
  const engine = testEngine()
  const options = { tools: [...STANDARD_TOOLS, tool('big')], results: { big: BIG_RESULT } }
  const server = await addServer(engine, 'Up', options, { contract: 'extended' })
  const [greedy, other] = [
    await engine.invoke('agents.add', { name: 'Greedy', sources: ['Up'] }),
    await engine.invoke('agents.add', { name: 'Other', sources: ['Up'] }),
  ]
  const gateway = await serveGateway(engine, greedy.token, limits)
  const headers = { authorization: `Bearer ${greedy.token}`, 'content-type': 'application/json' }

  /** Sends a request, and resolves once it is waiting, which sets a timer. */
  async function heldBack(body) {
    const timers = engine.clock.pending().length
    const response = gateway.post(body)
    await expect.poll(() => engine.clock.pending().length).toBeGreaterThan(timers)
    return { response }
  }

  /** The response to a Call, of which only the headers are read. */
  async function unread(body) {
    const req = request(gateway.url, { method: 'POST', headers }).end(JSON.stringify(body))
    onTestFinished(() => void req.destroy())
    const [response] = await once(req, 'response')
    return response.on('error', () => {})
  }

  return {
    engine,
    server,
    gateway,
    headers,
    heldBack,
    unread,
    asOther: (body) => gateway.post(body, { authorization: `Bearer ${other.token}` }),
    outcomes: async () => (await engine.invoke('calls.list')).calls.map(({ outcome }) => outcome),
  }
}

test('a budget never gives out more than it has, and one Agent never takes all of it', () => {
  const step = fc.record({ agent: fc.constantFrom('a', 'b', 'c'), bytes: fc.nat(750) })
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const budget = new ByteBudget(1000)
      const taken = steps.flatMap((one) => {
        const release = budget.take(one.agent, one.bytes)
        return release ? [{ ...one, release }] : []
      })
      const sum = (some) => some.reduce((all, { bytes }) => all + bytes, 0)
      expect(sum(taken)).toBeLessThan(1000)
      expect(sum(taken.filter(({ agent }) => agent === 'a'))).toBeLessThanOrEqual(750)
      for (const { release } of [...taken, ...taken]) release()
      expect(budget.take('d', 5000)).toBeDefined()
      expect(budget.take('d', 1)).toBeUndefined()
    }),
    { seed: 11 },
  )
})

test('a large Call over the budget waits for room, while other Calls go on', async () => {
  const { gateway, server, heldBack, asOther } = await setUp(ONE_LARGE_CALL)
  const first = gateway.post(call('mcp_hold', LARGE))
  await server.waitForCall()
  const { response: second } = await heldBack(call('mcp_echo', LARGE, 2))

  expect(await (await asOther(call('mcp_echo', LARGE))).text()).toContain('xxx')
  expect((await gateway.call('mcp_echo', { a: 1 })).result.isError).toBeUndefined()
  expect(server.calls).toHaveLength(3)

  await gateway.call('mcp_release')
  expect(await (await first).text()).toContain('released')
  expect(await (await second).text()).toContain('xxx')
})

test.for([
  ['to be parsed', ONE_LARGE_CALL],
  ['to be read', { ...ONE_LARGE_CALL, arrivingBytes: 200 * KIB }],
])('Calls that wait too long %s are refused, and never sent', async ([, limits]) => {
  const { engine, gateway, server, heldBack } = await setUp({ ...limits, waitMs: 1000 })
  const first = gateway.post(call('mcp_hold', LARGE))
  await server.waitForCall()
  const waiting = [await heldBack(call('mcp_echo', LARGE)), await heldBack(call('mcp_echo', LARGE))]

  await engine.clock.advance(3000)
  for (const { response } of waiting) {
    expect((await response).status).toBe(429)
    expect((await (await response).json()).error.message).toContain('Nothing was sent')
  }
  server.release()
  await (await first).text()
  expect((await gateway.call('mcp_echo', LARGE)).result.isError).toBeUndefined()
  expect(server.calls).toHaveLength(2)
})

test('a Call that is cancelled while it is held back is never sent', async () => {
  const { gateway, server, heldBack, outcomes } = await setUp(ONE_LARGE_CALL)
  const first = gateway.post(call('mcp_hold', LARGE))
  await server.waitForCall()
  const { response } = await heldBack(call('mcp_echo', LARGE, 2))
  await gateway.post(cancellation(2))
  server.release()
  await Promise.all([first, response])

  expect(await outcomes()).toEqual(['cancelled_before_send', 'succeeded'])
  expect(server.calls).toHaveLength(1)
  expect(await (await gateway.post(call('mcp_echo', LARGE, 2))).text()).toContain('xxx')
})

test('an Agent with too many open Calls is refused but can cancel, and others are served', async () => {
  const { gateway, server, asOther } = await setUp({ ordinaryBytes: 60 * KIB })
  const held = [1, 2].map((id) => gateway.post(call('mcp_hold', {}, id)))
  await server.waitForCall(2)

  expect((await gateway.post(call('mcp_echo', {}, 3))).status).toBe(429)
  expect((await asOther(call('mcp_echo'))).status).toBe(200)
  await gateway.post(cancellation(1))
  await (await held[0]).text()
  expect((await gateway.call('mcp_release')).result.isError).toBeUndefined()
  expect(await (await held[1]).text()).toContain('released')
})

test('pipelined requests give their room back when the connection ends', async () => {
  const { engine, gateway, server, headers } = await setUp({ ordinaryBytes: 60 * KIB })
  const { port, host } = new URL(gateway.url)
  const body = JSON.stringify(call('mcp_hold'))
  const lines = Object.entries({ ...headers, host, 'content-length': body.length })
  const one = `POST /mcp HTTP/1.1\r\n${lines.map((line) => `${line.join(': ')}\r\n`).join('')}\r\n${body}`
  const socket = connect(Number(port), '127.0.0.1')
  socket.write(one + one)
  await server.waitForCall(2)
  socket.destroy()
  server.release()
  await expect.poll(() => engine.services().calls.running).toBe(0)

  const held = [1, 2].map((id) => gateway.post(call('mcp_hold', {}, id)))
  await server.waitForCall(4)
  server.release()
  expect((await Promise.all(held)).map(({ status }) => status)).toEqual([200, 200])
})

test('an answer that is never read is dropped in the end, and its Call stays recorded', async () => {
  const { engine, unread, outcomes } = await setUp({})
  const [late, never] = [await unread(call('mcp_big')), await unread(call('mcp_big'))]

  await engine.clock.advance(IN_FLIGHT.unreadMs - 1)
  expect(JSON.parse(await text(late)).result.content[0].text).toHaveLength(12 * MIB)
  await engine.clock.advance(IN_FLIGHT.unreadMs)
  await expect(text(never)).rejects.toThrow(/aborted/)
  expect(await outcomes()).toEqual(['succeeded', 'succeeded'])
})

test('an Agent that is behind with its results loses the newest, and its Calls wait', async () => {
  const world = await setUp({ unreadBytes: 20 * MIB })
  const { engine, gateway, server } = world
  const both = await Promise.all([1, 2].map((id) => world.unread(call('mcp_big', {}, id))))
  const [dropped] = both.toSorted(
    (a, b) => a.headers['content-length'] - b.headers['content-length'],
  )
  expect(JSON.parse(await text(dropped)).result).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('its result was dropped') }],
  })

  const { response } = await world.heldBack(call('mcp_echo', { a: 'after' }))
  expect((await world.asOther(call('mcp_echo'))).status).toBe(200)
  expect((await gateway.request('ping')).result).toEqual({})
  expect(server.calls).toHaveLength(3)

  await engine.clock.advance(4 * IN_FLIGHT.stalledMs)
  expect(await (await response).text()).toContain('after')
  expect(await world.outcomes()).toEqual(Array(4).fill('succeeded'))
})

test('/admin refuses a large request while another fills its budget, and serves small ones', async () => {
  const { url, ownerToken } = await testRuntime()
  const address = `${url}/admin/invoke/system.status`
  const headers = { authorization: `Bearer ${ownerToken}` }
  const status = async (body) => (await send(address, { method: 'POST', headers, body })).status
  const announced = { ...headers, 'content-length': 24 * MIB, expect: '100-continue' }
  const stuck = [1, 2].map(() =>
    request(address, { method: 'POST', headers: announced }).on('error', () => {}),
  )
  await Promise.all(stuck.map((req) => once(req, 'continue')))
  const large = `{${' '.repeat(65 * KIB)}}`

  expect([await status(large), await status('{}')]).toEqual([503, 200])
  for (const req of stuck) req.destroy()
  await expect.poll(() => status(large)).toBe(200)
})

test('another Agent’s small Call does not lock out one that is larger than any share', () => {
  const budget = new ByteBudget(1000)
  budget.take('a', 20)
  expect(budget.take('b', 5000)).toBeDefined()
})

test('small Calls of unknown length cost no more than others', async () => {
  const { gateway, server, headers } = await setUp({ ordinaryBytes: MIB })
  for (let id = 1; id <= 10; id++) {
    const req = request(gateway.url, { method: 'POST', headers }).on('error', () => {})
    onTestFinished(() => void req.destroy())
    req.write(JSON.stringify(call('mcp_hold', {}, id)))
    req.end()
    await expect.poll(() => server.calls.length).toBe(id)
  }
})
