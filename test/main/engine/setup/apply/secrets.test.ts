import { expect, test } from 'vitest'
import { lockedKeychain } from '../../../../support/keychains.ts'
import { everythingIn, importAll, SECRET } from '../clients/support.ts'
import { bearer, command, fileOf, url, user, withApply } from './support.ts'

const OWN = 'own-token-0123456789'

async function withSecrets() {
  const bob = user()
  const web = { ...bearer(OWN), headers: { 'X-Team': SECRET } }
  await bob.add('web', { ...url('web', web), url: `https://web.invalid/mcp?key=${SECRET}` })
  await bob.add('cmd', { type: 'stdio', command: 'cmd', env: { API_KEY: OWN }, cwd: bob.userHome })
  const file = await bob.exported()
  return { bob, file, cmd: file.connections[0], web: file.connections[1] }
}

test('a secret survives every change that leaves its origin or command as it is', async () => {
  const { bob, file, cmd, web } = await withSecrets()
  web.target.url = web.target.url.replace('/mcp?', '/v2/mcp?page=1&')
  Object.assign(cmd, { muted: true }).target.sandbox = { allow_read: ['~/docs'] }
  const { changes, missing } = await bob.apply(file)
  expect([changes.length, missing]).toEqual([2, []])
  expect(await bob.filled('web')).toMatchObject({
    url: `https://web.invalid/v2/mcp?page=1&key=${SECRET}`,
    auth: { token: OWN },
    headers: { 'X-Team': SECRET },
  })
  expect(await bob.filled('cmd')).toMatchObject({ env: { API_KEY: OWN } })
})

test.for([
  ['origin', ({ web }) => (web.target.url = web.target.url.replace('web.', 'other.')), 'web'],
  ['argument', ({ cmd }) => cmd.target.args.push('-v'), 'cmd'],
  ['variable', ({ cmd }) => (cmd.target.env.NODE_OPTIONS = '--inspect'), 'cmd'],
  ['folder', ({ cmd }) => (cmd.target.cwd = import.meta.dirname), 'cmd'],
])('a secret does not follow to another %s', async ([, edit, name]) => {
  const { bob, file, ...entries } = await withSecrets()
  edit(entries)
  const { changes, missing } = await bob.apply(file)
  expect(changes[0].details.join()).toContain('Deletes what is stored for')
  expect(new Set(missing.map((it) => it.connection))).toEqual(new Set([name]))
  expect(await bob.filled(name)).toMatch(/TOOLWATCH_INPUT_\w+ is not set/)
  expect(bob.engine.keychain.entries.size).toBe(name === 'web' ? 1 : 3)
})

test('a value that is set as a variable follows neither to another origin nor to a copy', async () => {
  const bob = user({ env: { TOOLWATCH_INPUT_WEB_BEARER_TOKEN: OWN } })
  const at = (host, name = 'web') => ({
    name,
    target: url(host, bearer('${env:TOOLWATCH_INPUT_WEB_BEARER_TOKEN}')),
  })
  const { missing } = await bob.apply(fileOf([at('web'), at('other', 'copy')]))
  expect(missing).toMatchObject([{ connection: 'copy', place: 'bearer token' }])
  expect(await bob.filled('web')).toMatchObject(bearer(OWN))
  for (const host of ['second', 'third']) {
    const [{ variable }] = (await bob.apply(fileOf([at(host)]))).missing
    expect(await bob.filled('web')).toContain(`${variable} is not set`)
    expect((await bob.preview(fileOf([at(host)]))).changes).toEqual([])
  }
  await bob.engine.invoke('sources.remove', { source: 'web' })
  await importAll(bob.engine, { text: JSON.stringify(fileOf([at('third')])) })
  expect(await bob.filled('web')).toContain('is not set')
  await bob.apply(fileOf([at('web')]))
  expect(await bob.filled('web')).toMatchObject(bearer(OWN))
})

const INPUT = 'TOOLWATCH_INPUT_WEB_BEARER_TOKEN'
const webAt = (host, auth = bearer(`\${env:${INPUT}}`)) => ({
  name: 'web',
  target: url(host, auth),
})

test.for([
  ['in one step', [webAt('two')]],
  ['by a file that first drops it', [webAt('two', {}), webAt('two')]],
  ['by way of a third', [webAt('three'), webAt('two')]],
])('a variable that only the engine has reaches no other origin %s', async ([, steps]) => {
  for (const begin of [
    (bob) => bob.apply(fileOf([webAt('one')])),
    (bob) => bob.add('web', webAt('one').target),
  ]) {
    const bob = user()
    await begin(bob)
    for (const step of steps) await bob.apply(fileOf([step]))
    const engine = await bob.engine.restart({ env: { HOME: bob.userHome, [INPUT]: OWN } })
    expect(await withApply({ ...bob, engine }).filled('web')).toMatch(/_TOKEN_\w+ is not set/)
  }
})

test('import asks for each value of a file that was written by hand, and gives it to one server', async () => {
  const copy = { ...webAt('other'), name: 'copy' }
  const from = { text: JSON.stringify(fileOf([webAt('web'), copy])) }
  const [fresh, applied] = [user(), user()]
  await applied.apply(fileOf([webAt('old')]))
  await applied.apply(JSON.parse(from.text))
  for (const bob of [fresh, applied]) {
    const { connections } = await bob.engine.invoke('clients.previewImport', from)
    const inputs = connections.flatMap((it) => it.inputs)
    expect(inputs.map(({ label }) => label)).toEqual([
      'bearer token of web',
      'bearer token of copy',
    ])
    await importAll(bob.engine, from, { [inputs[0].variable]: OWN })
    expect(await bob.filled('web')).toMatchObject(bearer(OWN))
    expect(await bob.filled('copy')).toContain('is not set')
    expect((await bob.preview(JSON.parse(from.text))).changes).toEqual([])
  }
})

test('a missing value is named, and stays once it is given', async () => {
  const { file } = await withSecrets()
  const eve = user()
  const { missing } = await eve.apply(file)
  expect(missing.map((it) => `${it.connection} ${it.place}`)).toEqual([
    'cmd API_KEY',
    'web key',
    'web bearer token',
    'web X-Team',
  ])
  const answers = Object.fromEntries(
    missing.map(({ variable }, at) => [variable, `answer-${at}-0123`]),
  )
  await importAll(eve.engine, { text: JSON.stringify(file) }, answers)
  expect(await eve.apply(file)).toMatchObject({ changes: [], missing: [] })
  expect(await eve.filled('cmd')).toMatchObject({ env: { API_KEY: 'answer-0-0123' } })
})

test('an input replaces a plain value of an earlier file, and keeps a plain answer', async () => {
  const bob = user()
  const withTeam = (TEAM) => fileOf([command('cmd', { env: { TEAM } })])
  await bob.apply(withTeam('red'))
  const file = withTeam('${env:TOOLWATCH_INPUT_TEAM}')
  expect((await bob.apply(file)).missing).toMatchObject([{ place: 'TEAM' }])
  const { target } = await bob.engine.invoke('sources.get', { source: 'cmd' })
  await bob.engine.invoke('sources.update', {
    source: 'cmd',
    target: { ...target, env: { TEAM: 'blue' } },
    wait: false,
  })
  expect(await bob.preview(file)).toMatchObject({ changes: [], missing: [] })
})

test('import gives no answer to a namesake that is another server', async () => {
  const bob = user()
  const at = (host) =>
    fileOf([
      {
        name: 'web',
        target: url(host, bearer('${env:TOOLWATCH_INPUT_WEB_BEARER_TOKEN}')),
        inputs: [{ variable: 'TOOLWATCH_INPUT_WEB_BEARER_TOKEN', label: 'token' }],
      },
    ])
  await bob.apply(at('one'))
  await importAll(
    bob.engine,
    { text: JSON.stringify(at('two')) },
    { TOOLWATCH_INPUT_WEB_BEARER_TOKEN: OWN },
  )
  expect(bob.engine.keychain.entries.size).toBe(0)
})

test('an imported Agent does not get a namesake whose secret may be another account’s', async () => {
  const { bob, file } = await withSecrets()
  const text = JSON.stringify({ ...file, agents: [{ name: 'intern', sources: [{ name: 'web' }] }] })
  expect((await importAll(bob.engine, { text })).connections[1].problems.join()).toContain(
    'another account',
  )
  expect((await bob.engine.invoke('agents.get', { agent: 'intern' })).source_ids).toEqual([])
})

test('a credential that the file spells out is masked and stored, and the rest of the command is shown', async () => {
  const bob = user()
  const file = fileOf([command('cmd', { args: ['x7Gq2mZ41'], env: { API_KEY: SECRET } })])
  const result = await bob.apply(file)
  expect(result.changes[0].target).toMatchObject({
    args: ['x7Gq2mZ41'],
    env: { API_KEY: '‹secret›' },
  })
  expect(JSON.stringify(result) + everythingIn(bob.engine.home)).not.toContain(SECRET)
  expect((await bob.preview(file)).changes).toEqual([])

  const locked = withApply({
    ...bob,
    engine: await bob.engine.restart({ keychain: lockedKeychain() }),
  })
  await expect(locked.preview(file)).rejects.toMatchObject({ code: 'keychain_unavailable' })
  expect((await locked.preview(await locked.exported())).changes).toEqual([])
})

test.for([
  [`API_TOKEN='abc123 def 456' run; echo next`, `API_TOKEN='‹secret›' run; echo next`],
  [`KEY=${SECRET} ./x7Gq2mZ41 --name 'a b'`, `KEY=‹secret› ./x7Gq2mZ41 --name 'a b'`],
  ['{"password": "hunter 2", "root": "/"}', '{"password": "‹secret›", "root": "/"}'],
  ['postgres://me:hunter2@db/${env:DB}', 'postgres://me:‹secret›@db/${env:DB}'],
  ['--token=abc${env:MINE}def', '--token=‹secret›${env:MINE}‹secret›'],
  ['--token=${env:MINE:-hunter2}', '--token=${env:MINE:-‹secret›}'],
])('a credential hides no more of a command than itself (%#)', async ([given, shown]) => {
  const { changes } = await user().preview(fileOf([command('sh', { args: ['-c', given] })]))
  expect(changes[0].target.args).toEqual(['-c', shown])
})

test('a masked header or token hides no variable that it sends', async () => {
  const target = url('web', { ...bearer('x${env:MINE}'), headers: { 'X-A': '${env:OURS};v=2' } })
  expect((await user().preview(fileOf([{ name: 'web', target }]))).changes[0].target).toMatchObject(
    {
      ...bearer('‹secret›${env:MINE}'),
      headers: { 'X-A': '${env:OURS}‹secret›' },
    },
  )
})
