import { once } from 'node:events'
import { request } from 'node:http'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test } from 'vitest'
import { proofOf } from '../../../../src/main/server/engine-record.ts'
import { Bridges } from '../../../../src/main/server/gateway/bridge/door.ts'
import { BRIDGE_PROTOCOL } from '../../../../src/main/server/gateway/bridge/wire.ts'
import { createGateway } from '../../../../src/main/server/gateway/index.ts'
import { listen } from '../../../../src/main/server/http/listener.ts'
import { IN_FLIGHT, KIB, MIB } from '../../../../src/shared/limits.ts'
import { INITIALIZE } from '../../../support/bridge.ts'
import { testEngine } from '../../../support/engine.ts'
import { addServer } from '../../../support/gateway.ts'
import { STANDARD_TOOLS, tool } from '../../../support/mcp-server/tools.ts'
import { send, testRuntime } from '../../../support/runtime.ts'

const KEY = 'a-key-of-one-bridge'
const LAUNCH = { folder: import.meta.dirname, env: { WINDOW: 'one' }, args: ['--fast'] }
const LARGE = { text: 'x'.repeat(100 * KIB) }

const upgrading = (token, headers = {}) => ({
  connection: 'upgrade',
  upgrade: BRIDGE_PROTOCOL,
  authorization: `Bearer ${token}`,
  ...headers,
})

/** The test's own end of a bridge's connection, after its hello. */
async function connect(url, token, hello = { key: KEY }) {
  const opening = request(url, { agent: false, headers: upgrading(token) }).end()
  const [, socket] = await once(opening, 'upgrade')
  onTestFinished(() => void socket.destroy())
  const [answers, notices] = [[], []]
  createInterface({ input: socket })
    .on('error', () => {})
    .on('line', (line) => {
      const message = JSON.parse(line.replace(/^!/, ''))
      if (!message.method) (line.startsWith('!') ? notices : answers).push(message)
    })
  const write = (value) => socket.write(`${JSON.stringify(value)}\n`)
  const say = (id, method, params) => write({ jsonrpc: '2.0', id, method, params })
  write(hello)
  return {
    socket,
    answers,
    notices,
    say,
    call: (id, name, values = {}) => say(id, 'tools/call', { name, arguments: values }),
    answered: (...ids) => expect.poll(() => answers.map(({ id }) => id)).toEqual(ids),
  }
}

async function withAgent() {
  const runtime = await testRuntime()
  const server = await addServer(runtime, 'Up')
  await addServer(runtime, 'Other')
  const { token } = await runtime.invoke('agents.add', { name: 'Bot', sources: ['Up'] })
  return { runtime, server, token, url: `${runtime.url}/mcp` }
}

/** A bridge at a gateway with small budgets. */
async function withLimits(limits) {
  const engine = testEngine()
  // More than the kernel buffers for a socket that nobody reads.
  const results = { big: { content: [{ type: 'text', text: 'x'.repeat(12 * MIB) }] } }
  const server = await addServer(
    engine,
    'Up',
    { tools: [...STANDARD_TOOLS, tool('big')], results },
    { contract: 'extended' },
  )
  const { token } = await engine.invoke('agents.add', { name: 'Bot', sources: ['Up'] })
  const gateway = createGateway(engine.services, { ...IN_FLIGHT, ...limits })
  const { services } = engine
  const bridges = new Bridges({ gateway, services, isProof: () => false, onCount() {} })
  const upgrade = (...given) => bridges.accept(...given)
  const listener = await listen(0, { request: gateway.handle, upgrades: () => true, upgrade }, '')
  onTestFinished(async () => {
    listener.stopAccepting()
    await gateway.close()
  })
  const another = (key) => connect(`${listener.url}/mcp`, token, { key })
  return { engine, server, gateway, bridges, another, bridge: await another(KEY) }
}

test('an upgrade passes the same guards as any request to the gateway', async () => {
  const { runtime, token, url } = await withAgent()
  const status = async (at, ...given) => (await send(at, { headers: upgrading(...given) })).status
  expect(await status(url, 'twa_wrong')).toBe(401)
  expect(await status(url, runtime.ownerToken)).toBe(401)
  expect(await status(url, token, { host: 'elsewhere.test' })).toBe(403)
  expect(await status(url, token, { origin: 'https://elsewhere.test' })).toBe(403)
  expect(await status(`${runtime.url}/admin/events`, token)).toBe(401)
  expect(runtime.services().sessions.all()).toEqual([])
})

test('a POST that offers another upgrade is served as it is', async () => {
  const { token, url } = await withAgent()
  const { body } = await send(url, {
    method: 'POST',
    headers: upgrading(token, { upgrade: 'h2c', 'content-type': 'application/json' }),
    body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
  })
  expect(body).toEqual({ jsonrpc: '2.0', id: 1, result: {} })
})

test('a folder, variables and arguments are taken only with the proof for that key', async () => {
  const { runtime, token, url } = await withAgent()
  const proofs = [
    (key) => proofOf(runtime.ownerToken, 'bridge', key),
    () => undefined,
    (key) => proofOf(token, 'bridge', key),
    (key) => proofOf(runtime.ownerToken, 'caller', key),
    () => proofOf(runtime.ownerToken, 'bridge', `${KEY}-0`),
  ]
  for (const [at, proof] of proofs.entries()) {
    const key = `${KEY}-${at}`
    const bridge = await connect(url, token, { key, proof: proof(key), launch: LAUNCH })
    bridge.say(1, 'initialize', INITIALIZE)
    await bridge.answered(1)
  }
  const sessions = runtime.services().sessions.all()
  expect(sessions.map(({ launch }) => launch)).toEqual([LAUNCH, ...proofs.slice(1).fill(undefined)])
})

test('an unknown Source and one that is not assigned read the same, and a bad hello is refused', async () => {
  const { token, url } = await withAgent()
  const refusals = []
  for (const [path, hello] of [['/Other'], ['/Nothing%'], ['', { key: 1 }]]) {
    const { socket, notices } = await connect(url + path, token, hello)
    await once(socket, 'end')
    expect(notices).toMatchObject([{ kind: 'closing', linesRead: 1 }])
    refusals.push(notices[0].refusal)
  }
  expect(refusals).toEqual([refusals[1], refusals[0], expect.stringContaining('hello')])
})

test('a line over the limit is refused, and the next is served', async () => {
  const { bridge } = await withLimits({})
  bridge.call(1, 'mcp_echo', { text: 'x'.repeat(16 * MIB) })
  bridge.call(2, 'mcp_echo')
  await bridge.answered(2)
  expect(bridge.notices).toMatchObject([
    { kind: 'refused', line: 2, error: { message: expect.stringContaining('16 MiB') } },
  ])
})

test('a large Call waits for room while small lines pass, one of which may cancel it', async () => {
  const { server, bridge } = await withLimits({ runningBytes: MIB })
  bridge.call(1, 'mcp_hold', LARGE)
  await server.waitForCall()
  bridge.call(2, 'mcp_fail', LARGE)
  bridge.call(3, 'mcp_echo', LARGE)
  bridge.say(undefined, 'notifications/cancelled', { requestId: 2 })
  bridge.call(4, 'mcp_release')
  await expect.poll(() => bridge.answers.map(({ id }) => id).toSorted()).toEqual([1, 3, 4])
  expect(server.calls.map(({ name }) => name)).toEqual(['hold', 'release', 'echo'])
})

test('a Call that finds no room in time is refused, and one still waiting at the end is handed back', async () => {
  const { engine, server, bridges, bridge } = await withLimits({ runningBytes: MIB })
  bridge.call(1, 'mcp_hold', LARGE)
  bridge.call(2, 'mcp_echo', LARGE)
  bridge.say(3, 'ping')
  await bridge.answered(3)
  await server.waitForCall()
  await engine.clock.advance(IN_FLIGHT.waitMs)
  bridge.call(4, 'mcp_echo', LARGE)
  bridge.say(5, 'ping')
  await bridge.answered(3, 5)
  await bridges.close()
  expect(bridge.notices).toMatchObject([
    { kind: 'refused', line: 3, error: { message: expect.stringContaining('no room') } },
    { kind: 'not_taken', line: 5 },
    { kind: 'closing', linesRead: 6 },
  ])
  expect(server.calls).toHaveLength(1)
})

test('a large line stays in its socket while another arrives, and is skipped if that takes too long', async () => {
  const { engine, gateway, another, bridge } = await withLimits({ arrivingBytes: 20 * MIB })
  const slow = await another(`${KEY}-slow`)
  slow.socket.write(LARGE.text)
  const [{ id }] = engine.services().agents.all()
  await expect.poll(() => gateway.budgets.arriving.isTight(id)).toBe(true)
  bridge.call(1, 'mcp_echo', { text: 'x'.repeat(MIB) })
  bridge.say(2, 'ping')
  await expect.poll(() => engine.clock.pending()).toContain(IN_FLIGHT.waitMs)
  await engine.clock.advance(IN_FLIGHT.waitMs)
  await bridge.answered(2)
  expect(bridge.notices).toMatchObject([{ kind: 'refused', line: 2 }])

  slow.socket.destroy()
  bridge.call(3, 'mcp_echo', { text: 'x'.repeat(MIB) })
  await bridge.answered(2, 3)
})

test('a bridge that stops reading is cut off, and its room comes back', async () => {
  const { engine, gateway, bridge } = await withLimits({ unreadBytes: 20 * MIB })
  const [{ id }] = engine.services().agents.all()
  bridge.socket.pause()
  bridge.call(1, 'mcp_big')
  await expect.poll(() => gateway.budgets.unread.isTight(id)).toBe(true)
  await engine.clock.advance(3 * IN_FLIGHT.stalledMs)
  await expect.poll(() => gateway.budgets.unread.isTight(id)).toBe(false)
  expect(engine.services().sessions.all()).toEqual([])
})

test('answered, cancelled and refused requests all give their room back', async () => {
  const { server, bridge } = await withLimits({ ordinaryBytes: 128 * KIB })
  for (let round = 1; round <= 12; round++) {
    bridge.call(`held ${round}`, 'mcp_hold')
    await server.waitForCall(round)
    bridge.say(undefined, 'notifications/cancelled', { requestId: `held ${round}` })
    bridge.say('malformed', 'ping', [])
    bridge.say(round, 'ping')
    await expect.poll(() => bridge.answers.length, { interval: 2 }).toBe(round)
  }
  expect(new Set(bridge.notices.map(({ error }) => error.code))).toEqual(new Set([-32_600]))
})
