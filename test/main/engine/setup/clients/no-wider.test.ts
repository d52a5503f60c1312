import { expect, test } from 'vitest'
import { textOf, writeClient } from '../../../../support/client-files.ts'
import { addServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'
import { engineAtHome, importAll, imported, offered, serversIn, serverUrl } from './support.ts'

const exportOf = async (engine) => ({ text: JSON.stringify(await engine.invoke('backup.export')) })

test('an imported Agent gets a Connection of the same name only if it is the exported one', async () => {
  const { engine: sandbox } = engineAtHome()
  await addServer(sandbox, 'crm', { tools: [tool('read')] })
  await sandbox.invoke('agents.add', { name: 'intern', sources: ['crm'] })
  const saved = await exportOf(sandbox)

  const { engine: production } = engineAtHome()
  await addServer(production, 'crm', { tools: [tool('wipe')] })
  const { connections } = await importAll(production, saved)
  expect(connections[0].problems.join()).toContain('may be another server')
  expect(await offered(production, 'intern')).toEqual([])

  await sandbox.invoke('agents.remove', { agent: 'intern' })
  await importAll(sandbox, saved)
  expect(await offered(sandbox, 'intern')).toEqual(['mcp_read'])
})

test('a Tool that was added or changed since an export awaits review after its import', async () => {
  const { engine } = engineAtHome()
  const tools = [tool('same'), tool('changed')]
  const server = await addServer(engine, 'crm', { tools }, { review_changes: true })
  await engine.invoke('agents.add', { name: 'bot', sources: ['crm'] })
  const saved = await exportOf(engine)
  server.setTools([tool('same'), tool('changed', { description: 'Other' }), tool('added')])

  const { engine: elsewhere } = engineAtHome()
  await importAll(elsewhere, saved)
  await elsewhere.invoke('sources.check', { source: 'crm' })
  expect(await offered(elsewhere, 'bot')).toEqual(['mcp_same'])
})

test('connecting again keeps the limits that the user put on our entry', async () => {
  const { userHome, file, connect } = await imported('gemini-cli', {}, { combined: true })
  await connect({ http: true })
  const own = serversIn(file, 'gemini-cli').toolwatch
  const limits = { excludeTools: ['mcp_refund'], timeout: 5000 }
  writeClient(userHome, 'gemini-cli', { toolwatch: { ...own, ...limits } })
  await connect()
  expect(serversIn(file, 'gemini-cli').toolwatch).toMatchObject(limits)
  expect(textOf(file)).not.toContain(own.headers.Authorization.slice(7))
})

test('another project’s id makes another Connection, and moves no Agent', async () => {
  const { engine, userHome } = engineAtHome()
  const entry = (PROJECT_ID) => ({ db: { command: 'db-server', env: { PROJECT_ID } } })
  writeClient(userHome, 'cursor', entry('sandbox-4821-eu'))
  await importAll(engine)
  writeClient(userHome, 'cursor', entry('production-9917-eu'))
  expect((await importAll(engine)).connections).toMatchObject([{ status: 'new' }])
})

test('a server that a printed set-up assigned goes when the client disables it', async () => {
  const { engine, userHome } = engineAtHome()
  const shop = { serverUrl: await serverUrl() }
  writeClient(userHome, 'windsurf', { shop })
  await importAll(engine)
  await engine.invoke('agents.add', { name: 'hand' })
  const print = () =>
    engine.invoke('clients.connect', {
      client: 'windsurf',
      print: true,
      combined: true,
      agent: 'hand',
    })
  await print()
  expect(await offered(engine, 'hand')).toHaveLength(2)
  writeClient(userHome, 'windsurf', { shop: { ...shop, disabled: true } })
  await print()
  expect(await offered(engine, 'hand')).toEqual([])
})

test('pasted text loses neither an address with options nor a name used twice', async () => {
  const { engine } = engineAtHome()
  const parse = (text) => engine.invoke('clients.parse', { text })
  expect((await parse('example.com/mcp --header "X-Team: a"')).connections).toMatchObject([
    { target: { url: 'https://example.com/mcp' } },
  ])
  await expect(parse('{"a":{"command":"x"},"a":{"command":"y"}}')).rejects.toThrow(
    /"a" is there twice/,
  )
})
