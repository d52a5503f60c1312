import { expect, test } from 'vitest'
import { apiCaller } from '../main/server/catalog-api/caller.ts'
import { testCommands } from '../support/command.ts'

test('api-token revokes every token, and issues none without a key', async () => {
  const cli = await testCommands()
  const api = await apiCaller(cli.runtime)
  expect((await cli.json(['api-token', '--permission', 'agent:read'])).exitCode).toBe(2)
  expect((await api.get('/tool-sources')).status).toBe(200)
  await cli.ok('api-token', '--revoke-all')
  expect((await api.get('/tool-sources')).status).toBe(401)
})

test('an Agent is renamed, unless the name is taken', async () => {
  const cli = await testCommands()
  const { id } = await cli.ok('agent', 'add', 'cursor')
  await cli.ok('agent', 'add', 'zed')
  expect((await cli.json(['agent', 'rename', 'cursor', 'Zed'])).exitCode).toBe(2)
  expect(await cli.ok('agent', 'rename', 'cursor', 'laptop')).toMatchObject({ id, name: 'laptop' })
})
