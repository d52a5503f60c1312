import { expect, onTestFinished, test } from 'vitest'
import { bridgeWorld, openBridge } from '../support/bridge.ts'
import { testCli } from '../support/cli.ts'
import { endOf, heldIn, textOf } from '../support/held.ts'
import { startHttpServer } from '../support/mcp-server/index.ts'
import { legacyClient } from '../support/raw-clients.ts'
import { waitFor } from '../support/waiting.ts'

test('a bridge’s Call is shown with its folder, and answered by command', async () => {
  const world = await bridgeWorld()
  const { cli, runtime, server } = world
  await runtime.invoke('rules.add', { action: 'ask' })
  const bridge = openBridge(world)
  const _meta = { progressToken: 'p' }
  const path = '/tmp/\u200b\u001b[2Jx'
  bridge.send('a', 'tools/call', { name: 'mcp_echo', arguments: { path }, _meta })
  expect((await bridge.heard('progress')).params).toMatchObject(_meta)
  bridge.send('b', 'tools/call', { name: 'mcp_release' })
  const [first, second] = await heldIn(runtime, 2)

  const { stdout } = await cli.run(['held'])
  expect(stdout).toContain(String.raw`"path": "/tmp/‹U+200B›\u001b[2Jx"`)
  expect(stdout).toMatch(/^Folder +.*toolwatch-cli-/m)
  await cli.ok('held', 'allow', first.id)
  await cli.ok('held', 'decline', second.id, '--note', 'Not today')
  expect(JSON.parse(textOf(await bridge.answer('a')))).toEqual({ path })
  expect(textOf(await bridge.answer('b'))).toContain('Not today')
  expect(await cli.json(['held', 'allow', second.id])).toMatchObject({
    exitCode: 2,
    value: { error: { message: expect.stringContaining('already declined') } },
  })
  expect(server.calls).toHaveLength(1)
})

test('a client that closes its bridge’s input has given up its held Call', async () => {
  const world = await bridgeWorld()
  await world.runtime.invoke('rules.add', { action: 'ask' })
  const bridge = openBridge(world, { modern: true })
  bridge.send('a', 'tools/call', { name: 'mcp_echo' })
  const [{ id }] = await heldIn(world.runtime)
  bridge.child.stdin.end()
  expect(await endOf(world.runtime, id)).toMatchObject({ outcome: 'cancelled_before_send' })
  expect((await bridge.child).exitCode).toBe(0)
})

test('after a kill, a held Call was not answered, and an allowed one is unknown and not repeated', async () => {
  await using cli = testCli()
  const server = await startHttpServer()
  onTestFinished(server.close)
  const killed = await cli.serve()
  await cli.ok('connection', 'add', 'Up', '--url', server.url)
  const { token } = await cli.ok('agent', 'add', 'Bot', '--source', 'Up')
  await cli.ok('rule', 'add', 'ask')
  const heldNow = (count) =>
    waitFor(async () => {
      const { calls } = await cli.ok('held')
      expect(calls).toHaveLength(count)
      return calls
    })
  const client = await legacyClient(killed.mcp_url, token)
  const calling = [1, 2].map((n) =>
    client.request('tools/call', { name: 'mcp_hold', arguments: { n } }).catch(() => {}),
  )
  const [allowed, waiting] = await heldNow(2)
  await cli.ok('held', 'allow', allowed.id)
  await server.waitForCall()
  await killed.stop('SIGKILL')
  await Promise.all(calling)

  const next = await cli.serve()
  await expect(cli.ok('held', 'allow', waiting.id)).rejects.toThrow('no longer held')
  expect((await cli.ok('calls')).calls).toMatchObject([
    { id: waiting.id, outcome: 'blocked', reason: 'not_answered', sent: false },
    { id: allowed.id, outcome: 'outcome_unknown', reason: 'interrupted', sent: true },
  ])
  await cli.ok('rule', 'add', 'deny', '--repeat')
  const retry = { name: 'mcp_hold', arguments: allowed.arguments }
  const again = await (await legacyClient(next.mcp_url, token)).request('tools/call', retry)
  expect(textOf(again)).toContain(`It repeats Call ${allowed.id}`)
  expect(server.calls.map((call) => call.arguments)).toEqual([allowed.arguments])
})
