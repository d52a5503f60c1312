import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readInvite } from '../../../../src/shared/team/invite.ts'
import { DAY } from '../../../../src/shared/time.ts'
import { scratchFolder } from '../../../support/engine.ts'
import { addServer } from '../../../support/gateway.ts'
import { testRuntime } from '../../../support/runtime.ts'
import { closing, serving, teamOf } from './serving.ts'

test('an invite is traded once, even by many at once, and that ends the old token', async () => {
  const { runtime, token, invite, team } = await serving()
  const { source } = await addServer(runtime, 'Up')
  await runtime.invoke('agents.assign', { agent: 'Ann', sources: ['Up'] })
  const text = await invite()
  expect(readInvite(text)).toMatchObject({ url: team.url, fingerprint: team.fingerprint })
  const bridge = await team.upgrade(token)
  bridge.write('{"key":"a-key-of-one-bridge"}\n')
  const client = await team.client(1, token, '/mcp')
  const ended = closing(bridge)

  const replies = await Promise.all(Array.from({ length: 8 }, () => team.trade(text)))

  const { 200: won, 401: lost } = Object.groupBy(replies, ({ status }) => status)
  expect([won.length, lost.length]).toEqual([1, 7])
  const { token: traded, ...membership } = won[0].body
  expect(membership).toMatchObject({ sources: [{ id: source.source_id, name: 'Up' }] })
  const headers = { authorization: `Bearer ${traded}` }
  expect((await team.send('/join', { headers })).body).toEqual(membership)
  expect((await team.ping(traded)).status).toBe(200)
  await expect(client.ping()).rejects.toThrow('needs an Agent token')
  await ended
})

test.each([
  ['a day', ({ runtime }) => runtime.clock.jump(DAY)],
  ['a newer invite', ({ invite }) => invite()],
  ['a rotation', ({ runtime }) => runtime.invoke('agents.rotate', { agent: 'Ann' })],
  [
    'removal, though the name is used again',
    async ({ runtime }) => {
      await runtime.invoke('agents.remove', { agent: 'Ann' })
      await runtime.invoke('agents.add', { name: 'Ann' })
    },
  ],
])('an invite ends with %s', async (_, end) => {
  const given = await serving()
  const text = await given.invite()
  await end(given)
  expect(await given.team.trade(text)).toMatchObject({
    status: 401,
    body: { error: { message: expect.stringContaining('Ask the team’s admin for a new one') } },
  })
})

test('an invite outlasts a rename, a restart and most of a day, and is no token', async () => {
  const { runtime, invite, team } = await serving()
  const text = await invite()
  expect((await team.ping(readInvite(text).code)).status).toBe(401)
  await runtime.invoke('agents.update', { agent: 'Ann', name: 'Anna' })
  await runtime.stop()
  const { home, clock } = runtime
  clock.jump(DAY - 1)
  const again = await teamOf(await testRuntime({ home, clock, team: { listen: '127.0.0.1:0' } }))

  expect(again.fingerprint).toBe(team.fingerprint)
  expect((await again.trade(text)).body.agent.name).toBe('Anna')
})

test('a restore revives no invite, and ends none', async () => {
  const { runtime, invite, team } = await serving()
  await runtime.invoke('agents.add', { name: 'Bob' })
  const [used, replaced] = [await invite('Ann'), await invite('Bob')]
  const file = join(scratchFolder(), 'backup.db')
  await runtime.invoke('backup.create', { file })
  const { token } = (await team.trade(used)).body
  const latest = await invite('Bob')

  await runtime.invoke('backup.restore', { file })

  expect((await team.trade(used)).status).toBe(401)
  expect((await team.trade(replaced)).status).toBe(401)
  expect((await team.trade(latest)).status).toBe(200)
  expect((await team.ping(token)).status).toBe(200)
})

test('an invite is sent to no server, and is nowhere in the data folder', async () => {
  const { runtime, invite } = await serving()
  await addServer(runtime, 'Up')
  const text = await invite()

  const call = await runtime.invoke('calls.run', {
    tool: 'mcp_echo',
    arguments_json: JSON.stringify({ text: `toolwatch join ${text}` }),
  })

  expect(call).toMatchObject({ outcome: 'safety_blocked', reason: 'secret_in_arguments' })
  await runtime.stop()
  const stored = readdirSync(runtime.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))
  expect(stored.join('')).not.toContain(readInvite(text).code)
})

test('there is no invite for the Playground, or while the port is closed', async () => {
  const { runtime, invite } = await serving()
  await expect(invite('Playground')).rejects.toThrow('has no token')
  await runtime.invoke('team.update', { listen: null })
  await expect(invite()).rejects.toThrow('settings --listen')
})

test.each([
  ['not JSON', 'code', 400],
  ['without a code', '{"code":1}', 400],
  ['large', JSON.stringify({ code: 'x'.repeat(2000) }), 413],
])('a trade that is %s is refused', async (_, body, status) => {
  const { team } = await serving()
  expect((await team.send('/join', { method: 'POST', body })).status).toBe(status)
})
