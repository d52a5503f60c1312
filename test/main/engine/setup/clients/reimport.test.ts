import { describe, expect, test } from 'vitest'
import { writeBelow, writeClient } from '../../../../support/client-files.ts'
import { engineAtHome, everythingIn, importAll, NO_KEYCHAIN, SECRET } from './support.ts'

const RENEWED = `${SECRET}renewed`
const github = (token) => ({ github: { command: 'gh-mcp', env: { GITHUB_TOKEN: token } } })
const held = (engine) => [...engine.keychain.entries.values()].join()

async function statuses(engine, from) {
  const { connections } = await engine.invoke('clients.previewImport', from)
  return connections.map(({ name, status }) => `${name} ${status}`)
}

describe('a token renewed', () => {
  test('in the client updates its Connection, and nothing else about it', async () => {
    const { engine, userHome } = engineAtHome()
    writeClient(userHome, 'cursor', github(SECRET))
    await importAll(engine)
    await engine.invoke('sources.update', { source: 'github', name: 'Work', enabled: false })
    writeClient(userHome, 'cursor', github(RENEWED))
    await engine.invoke('clients.import', { keys: [] })
    expect(await statuses(engine)).toEqual(['Work update'])
    expect((await importAll(engine)).connections).toMatchObject([{ imported: true }])
    expect(held(engine)).toContain(RENEWED)
    expect((await engine.invoke('sources.list')).sources).toMatchObject([{ enabled: false }])
    expect(await statuses(engine)).toEqual(['Work exists'])
    expect(everythingIn(engine.home)).not.toContain(SECRET)
  })

  test('in one of two clients is not undone by the other', async () => {
    const { engine, userHome } = engineAtHome()
    for (const client of ['cursor', 'zed']) writeClient(userHome, client, github(SECRET))
    await importAll(engine)
    writeClient(userHome, 'cursor', github(RENEWED))
    await importAll(engine)
    expect(await statuses(engine)).toEqual(['github exists', 'github exists'])
    expect(held(engine)).toContain(RENEWED)
  })

  test('in Toolwatch is not replaced by the one that the client still has', async () => {
    const { engine, userHome } = engineAtHome()
    writeClient(userHome, 'cursor', github(SECRET))
    await importAll(engine)
    const target = { type: 'stdio', ...github(RENEWED).github }
    await engine.invoke('sources.update', { source: 'github', target, wait: false })
    expect((await importAll(engine)).connections).toMatchObject([{ status: 'exists' }])
    expect(held(engine)).toContain(RENEWED)
  })

  test('is not given to a Connection that now leads to another server', async () => {
    const { engine, userHome } = engineAtHome()
    const crm = (token) => ({
      crm: {
        url: 'https://a.test/mcp',
        headers: { Authorization: `Bearer ${token}` },
        disabled: true,
      },
    })
    writeClient(userHome, 'cursor', crm(SECRET))
    await importAll(engine)
    const target = {
      type: 'http',
      url: 'https://b.test/mcp',
      auth: { mode: 'bearer', token: 'of-b' },
    }
    await engine.invoke('sources.update', { source: 'crm', target })
    writeClient(userHome, 'cursor', crm(RENEWED))
    expect(await statuses(engine)).toEqual(['crm (Cursor) new'])
  })
})

test('a new password updates a database address, but a new host is another server', async () => {
  const { engine, userHome } = engineAtHome()
  const write = (address) =>
    writeClient(userHome, 'cursor', { db: { command: 'db', args: [address] } })
  write('postgres://app:first-pw@staging/app')
  await importAll(engine)
  write('postgres://app:second-pw@staging/app')
  expect(await statuses(engine)).toEqual(['db update'])
  write('postgres://app:first-pw@production/app')
  expect(await statuses(engine)).toEqual(['db (Cursor) new'])
})

test('a secret that the keychain has lost comes back from the client', async () => {
  const { engine, userHome } = engineAtHome()
  writeClient(userHome, 'cursor', github(SECRET))
  await importAll(engine)
  engine.keychain.entries.clear()
  expect((await importAll(engine)).connections).toMatchObject([
    { status: 'update', imported: true },
  ])
  expect(held(engine)).toContain(SECRET)
})

test('a locked keychain makes no update of an entry that has not changed', async () => {
  const { engine, userHome } = engineAtHome()
  writeClient(userHome, 'cursor', github(SECRET))
  await importAll(engine)
  expect(await statuses(await engine.restart({ keychain: NO_KEYCHAIN }))).toEqual(['github exists'])
})

describe('a server whose token VS Code asks for', () => {
  test.each([[['vscode', 'zed']], [['vscode'], ['zed']], [['zed'], ['vscode']]])(
    'is one Connection with that of another client: %j %j',
    async (...rounds) => {
      const { engine, userHome } = engineAtHome()
      for (const clients of rounds) {
        for (const id of clients)
          writeClient(userHome, id, github(id === 'zed' ? SECRET : '${input:pat}'))
        await importAll(engine)
      }
      expect((await engine.invoke('sources.list')).sources).toHaveLength(1)
      expect(held(engine)).toContain(SECRET)
      expect((await engine.invoke('clients.previewImport')).connections).toMatchObject([
        { status: 'exists', clients: ['Zed', 'VS Code'], inputs: [] },
      ])
    },
  )

  test('is known again in a copy of its file', async () => {
    const { engine, userHome } = engineAtHome()
    writeClient(userHome, 'vscode', github('${input:pat}'))
    await importAll(engine, {}, { TOOLWATCH_INPUT_PAT: SECRET })
    const text = JSON.stringify(github('${input:pat}'))
    expect(await statuses(engine, { text })).toEqual(['github exists'])
  })

  test('is apart from a second account in the same file, and from another host', async () => {
    const { engine, userHome } = engineAtHome()
    const db = (host) => ({ command: 'db', args: ['--host', host] })
    const servers = { ...github('${input:work}'), db: db('${input:host}') }
    writeClient(userHome, 'zed', { db: db('eu') })
    writeClient(userHome, 'vscode', servers)
    await importAll(engine, {}, { TOOLWATCH_INPUT_WORK: SECRET })
    writeClient(userHome, 'vscode', { ...servers, own: github('${input:own}').github })
    expect(await statuses(engine)).toEqual([
      'github exists',
      'db needs_input',
      'own needs_input',
      'db (Zed) exists',
    ])
  })

  test('does not get the answer meant for a value of the same name in another file', async () => {
    const { engine, userHome } = engineAtHome()
    writeClient(userHome, 'vscode', github('${input:token}'))
    const servers = { other: { command: 'other', env: { TOKEN: '${input:token}' } } }
    writeBelow(userHome, 'shop/.vscode/mcp.json', { servers })
    const from = { folder: `${userHome}/shop` }
    const [{ inputs }] = (await engine.invoke('clients.previewImport', from)).connections
    const { connections } = await importAll(engine, from, { [inputs[0].variable]: SECRET })
    expect(connections.map(({ status }) => status)).toEqual(['new', 'needs_input'])
    expect(engine.keychain.entries.size).toBe(1)
  })
})

test('an export’s settings are shown, and change only when they are asked for', async () => {
  const { engine } = engineAtHome()
  const before = await engine.invoke('settings.get')
  const settings = { ...before, port: 7400, call_retention_days: 1 }
  const text = JSON.stringify({ toolwatch_export: 1, settings, connections: [] })
  expect(await importAll(engine, { text })).toMatchObject({
    settings: [
      { name: 'port', from: 7337, to: 7400 },
      { name: 'call_retention_days', from: 30, to: 1 },
    ],
    settings_applied: false,
  })
  expect(await engine.invoke('settings.get')).toEqual(before)
  expect(await importAll(engine, { text, settings: true })).toMatchObject({
    settings_applied: true,
  })
  expect(await engine.invoke('settings.get')).toEqual(settings)
})

test('a variable that the client would pass on as text is pointed out', async () => {
  const { engine, userHome } = engineAtHome()
  writeClient(userHome, 'claude-desktop', github('$GITHUB_TOKEN'))
  const [{ problems }] = (await engine.invoke('clients.previewImport')).connections
  expect(problems).toEqual([expect.stringContaining('${env:NAME}')])
})
