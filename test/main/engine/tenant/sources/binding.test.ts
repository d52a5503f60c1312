import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { describe, expect, test } from 'vitest'
import { FORMAT_1 } from '../../../../../src/main/engine/base/store/formats/1.ts'
import { defaultOptions } from '../../../../../src/main/engine/tenant/sources/source.ts'
import { memoryKeychain, scratchFolder, testEngine } from '../../../../support/engine.ts'
import { lockedKeychain } from '../../../../support/keychains.ts'
import { everythingIn } from '../../setup/clients/support.ts'

const FIRST = 'first-token-5f2c9e71'
const SECOND = 'second-token-d0b34a68'
const source = 'crm'
const command = (name, env) => ({ type: 'stdio', command: 'crm', args: [name], env })
const KINDS = {
  command: (name, token) => command(name, { API_TOKEN: token }),
  'command that differs in a variable': (HOST, DBPASS) => command('db', { HOST, DBPASS }),
  URL: (name, token) => ({
    type: 'http',
    url: `https://${name}.example/mcp`,
    auth: { mode: 'bearer', token },
  }),
}

const add = (engine, target) =>
  engine.invoke('sources.add', { name: source, target, enabled: false })
const backUp = async (engine) =>
  (await engine.invoke('backup.create', { file: join(scratchFolder(), 'saved') })).file

/** What a Check or a Call would be made with. */
function filled(engine) {
  const { sources, targets } = engine.services()
  return targets.fill(sources.find(source).id, sources.find(source).target)
}

describe.for(Object.entries(KINDS))('the secret of a %s', ([, targetOf]) => {
  test.for(['as it is', 'without its database', 'with nothing left'])(
    'is not given to the server that a backup has, in a data folder %s',
    async (state) => {
      const first = testEngine()
      await add(first, targetOf('a', FIRST))
      const file = await backUp(first)
      await first.invoke('sources.remove', { source })
      await add(first, targetOf('b', SECOND))
      const later = await backUp(first)
      await first.close()
      if (state === 'without its database') rmSync(join(first.home, 'toolwatch.db'))
      const engine = await first.restart(state === 'with nothing left' && { home: scratchFolder() })

      const { missing_secrets } = await engine.invoke('backup.restore', { file })
      expect(missing_secrets).toMatchObject([{ name: source }])
      await expect(filled(engine)).rejects.toThrow('is missing')

      await engine.invoke('backup.restore', { file: later })
      expect(await filled(engine)).toMatchObject(targetOf('b', SECOND))
    },
  )
})

test('an edit after a restore does not hand over the other server’s secret', async () => {
  const engine = testEngine()
  await add(engine, KINDS.command('a', FIRST))
  const file = await backUp(engine)
  await engine.invoke('sources.remove', { source })
  await add(engine, KINDS.command('b', SECOND))
  await engine.invoke('backup.restore', { file })
  const { target } = await engine.invoke('sources.get', { source })
  await engine.invoke('sources.update', { source, target: { ...target, args: ['a', '--verbose'] } })
  await expect(filled(engine)).rejects.toThrow('is missing')
})

test('the user’s edit takes a secret along, even under a locked keychain, and an earlier backup keeps it', async () => {
  const first = testEngine()
  const { target } = await add(first, KINDS.command('a', FIRST))
  const file = await backUp(first)
  const locked = await first.restart({ keychain: lockedKeychain() })
  await locked.invoke('sources.update', { source, target: { ...target, args: ['b'] } })
  const engine = await locked.restart({ keychain: first.keychain })
  expect(await filled(engine)).toMatchObject(KINDS.command('b', FIRST))

  await engine.invoke('backup.restore', { file })
  expect(await filled(engine)).toMatchObject(KINDS.command('a', FIRST))
  await engine.close()
  expect([...first.keychain.entries.values()]).toEqual([FIRST])
})

describe('format 1', () => {
  const PASSWORD = 'swordfish-4711'
  const whole = (name, token) => command(name, { API_TOKEN: token, DBPASS: PASSWORD })

  /** As that version wrote it: the password in the target and in records, the token in the keychain. */
  function format1(name, keychain, token) {
    const home = scratchFolder()
    const file = join(home, 'toolwatch.db')
    const db = new Database(file)
    db.exec(`${FORMAT_1}; PRAGMA user_version = 1;
      INSERT INTO settings VALUES ('tenant_id', '"tenant"');
      INSERT INTO secret_names VALUES ('id', 'secret-1')`)
    const options = JSON.stringify({ ...defaultOptions(null), enabled: false })
    const target = JSON.stringify({ ...whole(name, '‹secret-1›'), cwd: '/' })
    db.prepare(
      `INSERT INTO sources VALUES ('id', 'mcp', 'crm', 'live', ?, ?, NULL, 0, NULL, NULL, NULL)`,
    ).run(options, target)
    const failure = JSON.stringify({ stage: 'spawn', message: `Bad ${PASSWORD}`, next_step: '' })
    db.prepare(`INSERT INTO checks VALUES (1, 'id', 0, 0, NULL, 0, NULL, NULL, NULL, ?)`).run(
      failure,
    )
    db.prepare('INSERT INTO payloads VALUES (1, 0, ?, ?)').run(`["${token}"]`, `["${PASSWORD}"]`)
    db.close()
    keychain.entries.set('tenant/id/secret-1', token)
    return { home, file }
  }

  test('its plain credentials move to the keychain, and leave every record', async () => {
    const keychain = memoryKeychain()
    const engine = testEngine({ keychain, home: format1('a', keychain, FIRST).home })
    expect(await filled(engine)).toMatchObject(whole('a', FIRST))
    await engine.close()
    expect(everythingIn(engine.home)).not.toMatch(/swordfish|first-token/)
    expect([...keychain.entries.values()].sort()).toEqual([FIRST, PASSWORD])
  })

  test('under a locked keychain nothing is lost or shown, and the move ends when it is unlocked', async () => {
    const behind = memoryKeychain()
    const keychain = lockedKeychain(behind)
    const first = testEngine({ keychain, home: format1('a', behind, FIRST).home })
    const seen = [await first.invoke('sources.list'), await first.invoke('backup.export')]
    expect(JSON.stringify(seen) + readFileSync(await backUp(first), 'latin1')).not.toContain(
      PASSWORD,
    )

    const engine = await first.restart()
    await engine.invoke('secrets.list', { source })
    keychain.unlock()
    expect(await filled(engine)).toMatchObject(whole('a', FIRST))
    await expect.poll(() => behind.entries.size).toBe(2)
    await engine.close()
    expect(everythingIn(engine.home)).not.toMatch(/swordfish|first-token/)
  })

  test.for([
    ['the same command', 'a', 'keychain'],
    ['another command', 'b', 'missing'],
  ])('a backup of %s is given a token only if it was entered for that', async ([, name, state]) => {
    const keychain = memoryKeychain()
    const { file } = format1(name, keychain, 'an-older-token')
    const engine = testEngine({ keychain, home: format1('a', keychain, FIRST).home })
    await engine.invoke('backup.restore', { file })
    expect((await engine.invoke('secrets.list', { source })).secrets[0].state).toBe(state)
    expect(JSON.stringify(await engine.invoke('sources.list'))).not.toContain(PASSWORD)
  })

  test('a backup restored into a new data folder is given no unbound keychain entry', async () => {
    const engine = testEngine()
    const { file } = format1('a', engine.keychain, SECOND)
    await engine.invoke('backup.restore', { file })
    await expect(filled(engine)).rejects.toThrow('is missing: API_TOKEN')
  })
})
