import { expect, test } from 'vitest'
import { textOf, writeClient } from '../../../../support/client-files.ts'
import { stdioServer, tool } from '../../../../support/mcp-server/index.ts'
import { editServers, engineAtHome, importAll, SECRET, serversIn } from './support.ts'

async function connectedAndEdited(shop, edit) {
  const { engine, userHome } = engineAtHome()
  const file = writeClient(userHome, 'cursor', { shop })
  await importAll(engine)
  const run = (action, more) => engine.invoke(`clients.${action}`, { client: 'cursor', ...more })
  await run('connect')
  editServers(file, (servers) => edit(servers.shop))
  return { file, run, entry: () => serversIn(file, 'cursor').shop }
}

const server = stdioServer({ tools: [tool('find')] })

test.each([
  ['a variable', ({ env }) => (env.READ_ONLY = '1')],
  ['arguments', ({ args }) => args.push('--', ...server.args, 'READ_ONLY')],
])('an entry in which the user set %s keeps its bridge', async (_, edit) => {
  const { file, run, entry } = await connectedAndEdited(server, edit)
  for (let round = 0; round < 2; round++) {
    const { servers } = await run('connect', { http: true })
    expect(JSON.stringify(entry())).toContain('READ_ONLY')
    expect(servers[0].notes).toContainEqual(expect.stringContaining('you changed'))
    const before = textOf(file)
    await expect(run('connect', { combined: true })).rejects.toThrow('"shop"')
    expect(textOf(file)).toBe(before)
  }
})

const db = { command: 'db', args: ['${workspaceFolder}', `--token=${SECRET}`] }
const replacing = (from, to) => (entry) => {
  entry.args = entry.args.with(-1, entry.args.at(-1).replace(from, to))
}

test.each([0, 1])('undo fills the secret into an edited argument (%i set-ups on)', async (more) => {
  const { run, entry } = await connectedAndEdited(db, replacing('--token', '--read-token'))
  if (more) await run('connect')
  expect(entry().args.at(-1)).toBe('--read-token=‹secret-1›')
  expect((await run('undo')).problems).toEqual([])
  expect(entry().args).toEqual([db.args[0], `--read-token=${SECRET}`])
})

test('undo restores an argument whose secret it cannot fill in, and says so', async () => {
  const { run, entry } = await connectedAndEdited(db, replacing('secret-1', 'secret-9'))
  expect((await run('undo')).problems).toEqual([expect.stringContaining('"shop"')])
  expect(entry()).toEqual(db)
})
