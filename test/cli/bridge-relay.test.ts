import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { expect, test } from 'vitest'
import { ClientOutput } from '../../src/cli/bridge/client-output.ts'
import { EngineLink } from '../../src/cli/bridge/engine-link.ts'
import { GatewayClient } from '../../src/cli/bridge/gateway-client.ts'
import { Relay } from '../../src/cli/bridge/relay.ts'
import { scratchFolder } from '../support/engine.ts'
import { addServer } from '../support/gateway.ts'
import { testRuntime } from '../support/runtime.ts'

const call = (id, name, values = {}) =>
  JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: values } })
const cancellation = (requestId) =>
  JSON.stringify({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } })

/** The real client, which also notes how each trip ended. */
class WatchedClient extends GatewayClient {
  ends: string[] = []

  override async send(url, trip) {
    const end = await super.send(url, trip)
    this.ends.push(end.kind)
    return end
  }
}

/** A bridge in this process, in front of a real engine. */
async function setUp(room?: number) {
  const home = scratchFolder()
  const runtime = await testRuntime({ home })
  const server = await addServer(runtime, 'Up')
  const { token } = await runtime.invoke('agents.add', { name: 'Bot', sources: ['Up'] })
  const output = new ClientOutput(new PassThrough())
  const client = new WatchedClient(new EngineLink(home, {}), token, output)
  const answers = []
  const relay = new Relay(client, (line) => answers.push(JSON.parse(line)), room)
  return { runtime, server, client, relay, answers }
}

test('of two Calls that met 503, one runs once, and the one cancelled meanwhile never', async () => {
  const { runtime, server, client, relay, answers } = await setUp()
  const { file } = await runtime.invoke('backup.create', { file: join(scratchFolder(), 'saved') })
  // As a restore does while it replaces the store.
  await runtime.services().calls.holdAtLull(new AbortController().signal)
  relay.receive(`[${call(1, 'mcp_echo', { n: 1 })},${call(2, 'mcp_echo', { n: 2 })}]`)
  await expect.poll(() => client.ends.slice(0, 2)).toEqual(['not_taken', 'not_taken'])
  relay.receive(cancellation(1))
  await runtime.invoke('backup.restore', { file })
  await relay.finish()

  expect(server.calls).toMatchObject([{ argumentsJson: '{"n":2}' }])
  expect(answers).toMatchObject([{ id: 2, result: { content: [{ text: '{"n":2}' }] } }])
})

test('a Call that is cancelled before the engine is found is never sent', async () => {
  const { server, relay, answers } = await setUp()
  relay.receive(call(1, 'mcp_echo'))
  relay.receive(cancellation(1))
  await relay.finish()
  expect([server.calls, answers]).toEqual([[], []])
})

test('a request that the bridge has no room for is refused unsent, until others have ended', async () => {
  const { server, relay, answers } = await setUp(1500)
  const values = { text: 'x'.repeat(1000) }
  relay.receive(call(1, 'mcp_hold', values))
  relay.receive(call(2, 'mcp_echo', values))
  await server.waitForCall()
  relay.receive(call(3, 'mcp_release'))
  await relay.finish()
  relay.receive(call(4, 'mcp_echo', values))
  await relay.finish()

  expect(answers[0]).toMatchObject({ id: 2, result: { isError: true } })
  expect(answers[0].result.content[0].text).toContain('Nothing was sent')
  expect(server.calls.map(({ name }) => name)).toEqual(['hold', 'release', 'echo'])
})

test('the gateway is not read while the client is behind with its output', async () => {
  const stdout = new PassThrough({ highWaterMark: 10 })
  const output = new ClientOutput(stdout, 100)
  const response = new PassThrough().resume()
  output.write('x'.repeat(50))
  output.pace(response)
  expect(response.isPaused()).toBe(false)

  output.write('x'.repeat(200))
  output.pace(response)
  expect(response.isPaused()).toBe(true)
  stdout.resume()
  await expect.poll(() => response.isPaused()).toBe(false)
})
