import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { PassThrough } from 'node:stream'
import { expect, onTestFinished, test } from 'vitest'
import { ClientOutput } from '../../src/cli/bridge/client-output.ts'
import { localWay } from '../../src/cli/bridge/local-way.ts'
import { plainCall } from '../../src/cli/bridge/message.ts'
import { Relay } from '../../src/cli/bridge/relay.ts'
import { readMessages } from '../../src/mcp/messages.ts'
import { scratchFolder } from '../support/engine.ts'
import { addServer } from '../support/gateway.ts'
import { testRuntime } from '../support/runtime.ts'

const call = (id, name, values = {}) =>
  JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: values } })
const cancellation = (requestId) =>
  JSON.stringify({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } })

/** The real relay, which also notes what the engine has handed back. */
class WatchedRelay extends Relay {
  notices: string[] = []

  override onNotice(notice) {
    this.notices.push(notice.kind)
    super.onNotice(notice)
  }

  say(...lines) {
    for (const line of lines) this.receive(line)
    this.flush()
  }
}

class WatchedOutput extends ClientOutput {
  source

  override follow(source, read) {
    super.follow((this.source = source), read)
  }
}

/** A bridge in this process, in front of a real engine. */
async function setUp(room?: number) {
  const home = scratchFolder()
  const runtime = await testRuntime({ home })
  const server = await addServer(runtime, 'Up')
  const { token } = await runtime.invoke('agents.add', { name: 'Bot', sources: ['Up'] })
  const stdout = new PassThrough()
  const answers = []
  createInterface({ input: stdout }).on('line', (line) => {
    const message = JSON.parse(line)
    if (!message.method) answers.push(message)
  })
  const launch = { folder: home, env: {}, args: [] }
  const settings = { home, token, source: undefined, launch, env: {} }
  const output = new WatchedOutput(stdout)
  const relay = new WatchedRelay(localWay(settings), output, room)
  onTestFinished(() => relay.finish())
  const answered = (count) => expect.poll(() => answers.length).toBe(count)
  return { runtime, server, relay, output, answers, answered }
}

test('of two Calls that a restore turned away, one runs once, and the one cancelled meanwhile never', async () => {
  const { runtime, server, relay, answers, answered } = await setUp()
  const { file } = await runtime.invoke('backup.create', { file: join(scratchFolder(), 'saved') })
  relay.say('{"jsonrpc":"2.0","id":0,"method":"ping"}')
  await answered(1)
  // As a restore does while it replaces the store.
  await runtime.services().calls.holdAtLull(new AbortController().signal)
  relay.say(`[${call(1, 'mcp_echo', { n: 1 })},${call(2, 'mcp_echo', { n: 2 })}]`)
  await expect.poll(() => relay.notices.slice(0, 2)).toEqual(['not_taken', 'not_taken'])
  relay.say(cancellation(1))
  await runtime.invoke('backup.restore', { file })
  await answered(2)

  expect(server.calls).toMatchObject([{ argumentsJson: '{"n":2}' }])
  expect(answers[1]).toMatchObject({ id: 2, result: { content: [{ text: '{"n":2}' }] } })
})

test('a Call that crosses the last line of a stopping engine goes to the next one', async () => {
  const { runtime, server, relay, output, answers, answered } = await setUp()
  relay.say(call(1, 'mcp_echo', { n: 1 }))
  await answered(1)
  // The bridge is behind with its reading, so it writes to an engine that has gone.
  output.source.pause()
  await runtime.restart()
  relay.say(call(2, 'mcp_echo', { n: 2 }))
  output.source.resume()
  await answered(2)

  expect(relay.notices).toEqual([])
  expect(answers[1].result.isError).toBeFalsy()
  expect(server.calls.map(({ arguments: { n } }) => n)).toEqual([1, 2])
})

test('a Call that is cancelled before the engine is found is never sent', async () => {
  const { server, relay, answers, answered } = await setUp()
  relay.say(call(1, 'mcp_echo', { n: 1 }))
  relay.say(cancellation(1), call(2, 'mcp_echo', { n: 2 }))
  await answered(1)
  expect([server.calls, answers]).toMatchObject([[{ arguments: { n: 2 } }], [{ id: 2 }]])
})

test('Calls are taken in the order in which they were written, whatever their size', async () => {
  const { runtime, relay, answered } = await setUp()
  const sizes = [300_000, 0, 70_000, 10, 2_000_000, 0]
  relay.say(...sizes.map((size, n) => call(n, `mcp_no_${n}`, { text: 'x'.repeat(size) })))
  await answered(sizes.length)
  const { calls } = await runtime.invoke('calls.list')
  expect(calls.map(({ model_tool_name }) => model_tool_name).toReversed()).toEqual(
    sizes.map((_, n) => `mcp_no_${n}`),
  )
})

test('a request that the bridge has no room for is refused unsent, until others have ended', async () => {
  const { server, relay, answers, answered } = await setUp(1500)
  const values = { text: 'x'.repeat(1000) }
  relay.say(call(1, 'mcp_hold', values), call(2, 'mcp_echo', values))
  await server.waitForCall()
  relay.say(call(3, 'mcp_release'))
  await answered(3)
  relay.say(call(4, 'mcp_echo', values))
  await answered(4)

  expect(answers[0]).toMatchObject({ id: 2, result: { isError: true } })
  expect(answers[0].result.content[0].text).toContain('Nothing was sent')
  expect(server.calls.map(({ name }) => name)).toEqual(['hold', 'release', 'echo'])
})

test('every request gets one answer, however wrong it is', async () => {
  const { server, relay, answers, answered } = await setUp()
  const deep = `${'['.repeat(300)}${']'.repeat(300)}`
  relay.say(
    '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":}}',
    `{"params":{"a":${deep}},"id":2,"method":"tools/list","extra":{}}`,
    '{"jsonrpc":"1.0","id":"é\\u0041","method":"ping"}',
    '{"jsonrpc":"2.0","id":90071992547409931,"method":"nothing/known"}',
    '{"jsonrpc":"2.0","id":{},"method":"ping"}',
    '{"id":6}',
    '[]',
    call(8, 'mcp_echo'),
    call(8, 'mcp_echo'),
  )
  await answered(9)
  expect(answers.map(({ id, error }) => `${id} ${error?.code}`).toSorted()).toEqual([
    '1 -32700',
    '2 -32600',
    '6 -32600',
    '8 -32600',
    '8 undefined',
    '90071992547409940 -32601',
    'null -32600',
    'null -32600',
    'éA -32600',
  ])
  expect(server.calls).toHaveLength(1)
})

test.each([
  ['{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"id":8}}', true],
  ['{"method":"tools/call","params":{"jsonrpc":"2.0","id":8},"jsonrpc":"2.0","id":"a-1"}', true],
  ['{"method":"tools/call","id":7,"params":{"a":1,"jsonrpc":"2.0","id":8}}', false],
  ['{"jsonrpc":"2.0","id":90071992547409931,"method":"tools/call","params":{}}', false],
  ['{"jsonrpc":"2.0","id":7,"method":"tools/calls","params":{}}', false],
])('a Call is known without parsing only by its own id: %s', (line, isPlain) => {
  expect(plainCall(line)?.id).toBe(isPlain ? readMessages(line)[0].id : undefined)
})

test('the engine is not read while the client is behind with its output', async () => {
  const stdout = new PassThrough({ highWaterMark: 10 })
  const output = new ClientOutput(stdout, 100)
  const socket = new PassThrough()
  output.follow(socket, (chunk) => output.write(String(chunk)))
  socket.write('x'.repeat(50))
  await expect.poll(() => stdout.readableLength).toBe(51)
  expect(socket.isPaused()).toBe(false)

  socket.write('x'.repeat(200))
  await expect.poll(() => socket.isPaused()).toBe(true)
  stdout.resume()
  await expect.poll(() => socket.isPaused()).toBe(false)
})
