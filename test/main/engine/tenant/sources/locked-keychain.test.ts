import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { memoryKeychain, scratchFolder, testEngine } from '../../../../support/engine.ts'
import { addServer, gatewayWithServer, serveGateway } from '../../../../support/gateway.ts'
import { lockedKeychain, promptingKeychain } from '../../../../support/keychains.ts'
import { everythingIn } from '../../setup/clients/support.ts'

/** No encoding changes this part, and it is too long to turn up in a random id or hash. */
const MARK = '5f2cQzWm7Kx4'
const TOKEN = `tok+${MARK}/9e71&d0b!34a68`
const TEAM = 'team4711sales-emea'
const bearer = (token) => ({ auth: { mode: 'bearer', token } })
const states = async (engine, source) =>
  (await engine.invoke('secrets.list', { source })).secrets.map(({ state }) => state)
const lastArguments = (engine) =>
  engine.services().db.prepare('SELECT arguments FROM payloads ORDER BY call_id DESC').pluck().get()

test.for([
  ['is locked', lockedKeychain, bearer(TOKEN)],
  ['waits for its user', promptingKeychain, bearer(TOKEN)],
  ['is locked and a variable is now unset', lockedKeychain, bearer('${env:KEY}')],
])(
  'when the keychain %s, a disabled Source’s token is stopped and masked, and no Call waits',
  async ([, keychain, target]) => {
    const {
      engine: first,
      agent,
      server,
    } = await gatewayWithServer({}, {}, { env: { KEY: TOKEN } })
    await addServer(first, 'Other', {}, { target, enabled: false })
    const engine = await first.restart({ keychain: keychain(), env: {} })
    const gateway = await serveGateway(engine, agent.token)

    await gateway.call('mcp_echo', { text: new URLSearchParams({ key: TOKEN }).toString() })
    expect([server.calls, lastArguments(engine)]).toEqual([[], '{"text":"key=••••"}'])
    expect((await gateway.call('mcp_echo', { text: 'hello' })).result.isError).toBeUndefined()

    await engine.close()
    expect(everythingIn(engine.home)).not.toContain(MARK)
  },
)

test('while a secret has never been read here, whatever looks like a credential is stopped', async () => {
  const token = 'tok_5f2c9e71d0b34a68'
  const { engine: origin, server } = await gatewayWithServer()
  await addServer(origin, 'Other', { tools: [] }, { target: bearer(token) })
  const file = join(scratchFolder(), 'backup')
  await origin.invoke('backup.create', { file })
  const keychain = lockedKeychain(origin.keychain)
  const engine = testEngine({ keychain })
  await engine.invoke('backup.restore', { file })
  const call = (text) =>
    engine.invoke('calls.run', { tool: 'mcp_echo', arguments_json: JSON.stringify({ text }) })

  expect(await call(token)).toMatchObject({
    outcome: 'safety_blocked',
    error: expect.stringContaining('"Other"'),
  })
  expect([server.calls, everythingIn(engine.home).includes('5f2c9e71')]).toEqual([[], false])
  expect((await call('sort key: name')).outcome).toBe('succeeded')
  expect((await engine.invoke('system.status')).attention).toContainEqual(
    expect.objectContaining({ kind: 'keychain' }),
  )

  keychain.unlock()
  await engine.invoke('sources.check', { source: 'Other' })
  expect((await call('commit 0123456789abcdef0123')).outcome).toBe('succeeded')
  expect((await call(token)).outcome).toBe('safety_blocked')
})

test('a locked keychain is named as the cause, and never reads as a missing secret', async () => {
  const { engine: first } = await gatewayWithServer({}, { target: bearer(TOKEN) })
  const keychain = lockedKeychain(first.keychain)
  const engine = await first.restart({ keychain })
  expect(await states(engine, 'Up')).toEqual(['locked'])
  const { failure } = await engine.invoke('sources.check', { source: 'Up' })
  expect(failure.next_step).toContain('Unlock')

  keychain.unlock()
  expect(await states(engine, 'Up')).toEqual(['keychain'])
  first.keychain.entries.clear()
  expect(await states(engine, 'Up')).toEqual(['missing'])
})

test('an edit that waits for the keychain does not keep the engine from stopping', async () => {
  const asked = Promise.withResolvers()
  const set = () => new Promise(() => asked.resolve())
  const engine = testEngine({ keychain: { ...memoryKeychain(), set } })
  const target = { type: 'http', url: 'https://example.com/mcp', ...bearer(TOKEN) }
  const adding = engine.dispatch('sources.add', { name: 'Up', target, enabled: false })
  await asked.promise
  await engine.close()
  expect((await adding).error.code).toBe('keychain_unavailable')
})

test('the secrets of a Connection that is deleted under a locked keychain go at the next start', async () => {
  const { engine: first } = await gatewayWithServer({}, { target: bearer(TOKEN) })
  const locked = await first.restart({ keychain: lockedKeychain() })
  await locked.invoke('sources.remove', { source: 'Up' })
  await locked.restart({ keychain: first.keychain })
  await expect.poll(() => first.keychain.entries.size).toBe(0)
})

describe('with no keychain', () => {
  const headers = { 'X-Team': TEAM }

  test('a doubtful value is used, shown masked and in no export or backup, and stops no Call', async () => {
    const { engine, gateway, server } = await gatewayWithServer(
      {},
      {},
      { keychain: lockedKeychain() },
    )
    const other = await addServer(engine, 'Other', { tools: [] }, { target: { headers } })
    expect(other.requests.at(-1).headers['x-team']).toBe(TEAM)
    expect(await states(engine, 'Other')).toEqual(['file'])
    await gateway.call('mcp_echo', { text: TEAM })
    expect(server.calls).toHaveLength(1)

    const folder = scratchFolder()
    await engine.invoke('backup.create', { file: join(folder, 'backup') })
    await engine.invoke('backup.exportTo', { file: join(folder, 'export') })
    expect(JSON.stringify([other.source, everythingIn(folder)])).not.toContain(TEAM)
    const elsewhere = testEngine({ keychain: lockedKeychain() })
    await elsewhere.invoke('backup.restore', { file: join(folder, 'backup') })
    expect(await states(elsewhere, 'Other')).toEqual(['missing'])
  })

  test('a doubtful value moves to a keychain once there is one', async () => {
    const first = testEngine({ keychain: lockedKeychain() })
    await addServer(first, 'Up', {}, { target: { headers } })
    const engine = await first.restart({ keychain: memoryKeychain() })
    await expect.poll(() => states(engine, 'Up')).toEqual(['keychain'])
    expect(everythingIn(engine.home)).not.toContain(TEAM)
  })

  test('a value that is marked secret is refused, and a recognised one marked plain is saved', async () => {
    const engine = testEngine({ keychain: lockedKeychain() })
    await expect(
      addServer(engine, 'Up', {}, { target: { headers, secret_values: [TEAM] } }),
    ).rejects.toMatchObject({ code: 'keychain_unavailable' })
    const target = { headers: { 'X-Key': 'public' }, plain_values: ['public'] }
    expect((await addServer(engine, 'Up', {}, { target })).source.target).toMatchObject(target)
  })
})

test('a stored value can be marked secret, which stops Calls, and then plain, which unmasks it', async () => {
  const { engine: first, agent, server } = await gatewayWithServer()
  await addServer(first, 'Other', { tools: [] }, { target: { headers: { 'X-Team': TEAM } } })
  async function mark(engine, list) {
    const { target } = await engine.invoke('sources.get', { source: 'Other' })
    const marked = { ...target, [list]: [target.headers['X-Team']] }
    return (await engine.invoke('sources.update', { source: 'Other', target: marked })).target
  }
  await mark(first, 'secret_values')
  const engine = await first.restart()
  const gateway = await serveGateway(engine, agent.token)
  await gateway.call('mcp_echo', { text: TEAM })
  expect(server.calls).toEqual([])

  expect((await mark(engine, 'plain_values')).headers).toEqual({ 'X-Team': TEAM })
  await gateway.call('mcp_echo', { text: TEAM })
  expect([server.calls.length, lastArguments(engine)]).toEqual([1, `{"text":"${TEAM}"}`])
  expect(engine.keychain.entries.size).toBe(0)
})

test('an everyday word in a header or a variable is not masked in results', async () => {
  const target = { headers: { 'X-Format': 'markdown', 'X-Stage': '${env:STAGE}' } }
  const { engine, gateway } = await gatewayWithServer(
    {},
    { target },
    { env: { STAGE: 'production' } },
  )
  await gateway.call('mcp_echo', { text: 'markdown in production' })
  expect(lastArguments(engine)).toBe('{"text":"markdown in production"}')
})

test('a restored Connection never gets a later secret that stands in the same place', async () => {
  const engine = testEngine({ scheduled: false })
  const add = (host) => {
    const target = {
      type: 'stdio',
      command: 'db-server',
      args: [`postgresql://app:${TOKEN}@${host}/app`],
    }
    return engine.invoke('sources.add', { name: 'db', target, wait: false })
  }
  const file = join(scratchFolder(), 'backup')
  await add('sandbox.test')
  await engine.invoke('backup.create', { file })
  await engine.invoke('sources.remove', { source: 'db' })
  await add('production.test')
  await engine.invoke('backup.restore', { file })
  expect(await states(engine, 'db')).toEqual(['missing'])
})

test('the token of a Connection that a restore took away is still stopped', async () => {
  const { engine: first, server } = await gatewayWithServer()
  const file = join(scratchFolder(), 'backup')
  await first.invoke('backup.create', { file })
  await addServer(first, 'Late', { tools: [] }, { target: bearer(TOKEN) })
  await first.invoke('backup.restore', { file })
  const engine = await first.restart()
  await engine.invoke('calls.run', { tool: 'mcp_echo', arguments_json: JSON.stringify({ TOKEN }) })
  expect(server.calls).toEqual([])
})
