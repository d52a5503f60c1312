import { cpSync } from 'node:fs'
import { expect, test } from 'vitest'
import { memoryKeychain, scratchFolder, testEngine } from '../../../../support/engine.ts'
import { bearer, command, fileOf, url, user, withApply } from './support.ts'

const PRUNE = { prune: true }
const [OLD, GONE, NEW, ADDED] = ['old', 'gone', 'new', 'added'].map(
  (it) => `${it}-token-0123456789`,
)

const AFTER = fileOf(
  [
    { name: 'added', target: url('added', bearer(ADDED)) },
    command('back'),
    { name: 'web', target: url('moved', bearer(NEW)), muted: true },
  ],
  [
    { name: 'bot', search_mode: true, sources: [{ name: 'added', tools_off: ['wipe'] }] },
    { name: 'fresh', sources: [{ name: 'web' }] },
  ],
  [{ action: 'deny', agent: 'fresh' }],
)

/** A user for whom `AFTER` adds, changes and removes something of every kind. */
async function before() {
  const bob = user()
  await bob.apply(
    fileOf(
      [
        command('back'),
        { name: 'gone', target: url('gone', bearer(GONE)) },
        { name: 'web', target: url('web', bearer(OLD)) },
      ],
      [{ name: 'bot', sources: [{ name: 'web' }, { name: 'back' }] }, { name: 'retired' }],
      [{ action: 'ask', agent: 'retired' }],
    ),
  )
  await bob.engine.invoke('sources.remove', { source: 'back' })
  return bob
}

async function stateOf({ engine, filled }) {
  const lists = ['sources.list', 'agents.list', 'rules.list'].map((name) => engine.invoke(name))
  await engine.services().secrets.purge()
  const secrets = [...engine.keychain.entries.values()].toSorted()
  return { lists: await Promise.all(lists), secrets, web: await filled('web') }
}

const restarted = async (at) => withApply({ ...at, engine: await at.engine.restart() })

test('a store that fails at the last step leaves memory, database and keychain as they were', async () => {
  const bob = await before()
  const { token } = await bob.engine.invoke('agents.rotate', { agent: 'retired' })
  const was = await stateOf(bob)
  const { db, sources, agents } = bob.engine.services()
  const told = []
  for (const { saved } of [sources, agents]) saved.on((it) => void told.push(it))
  db.exec(
    `CREATE TEMP TRIGGER full BEFORE INSERT ON rules BEGIN SELECT RAISE(ABORT, 'no room'); END`,
  )
  await expect(bob.apply(AFTER, PRUNE)).rejects.toThrow('no room')
  expect([await stateOf(bob), told]).toEqual([was, []])
  expect(agents.byToken(token).name).toBe('retired')

  const again = await restarted(bob)
  expect(await stateOf(again)).toEqual(was)
  await again.apply(AFTER, PRUNE)
  expect((await stateOf(again)).secrets).toEqual([ADDED, NEW])
})

test('a keychain that takes only the first secret keeps none', async () => {
  const bob = await before()
  const was = await stateOf(bob)
  const { keychain } = bob.engine
  const { set } = keychain
  keychain.set = (account, value) =>
    value === NEW ? Promise.reject(new Error('refused')) : set(account, value)
  await expect(bob.apply(AFTER, PRUNE)).rejects.toThrow('refused')
  expect(await stateOf(bob)).toEqual(was)
})

test('a process that is killed at any step leaves all of the changes or none', async () => {
  const bob = await before()
  const was = await stateOf(bob)
  const { keychain, home } = bob.engine
  const left = []
  /** What a kill at this moment would leave of the data folder and the keychain. */
  function kill() {
    const copy = { home: scratchFolder(), keychain: memoryKeychain() }
    cpSync(home, copy.home, { recursive: true, filter: (path) => !path.includes('engine.lock') })
    for (const entry of keychain.entries) copy.keychain.entries.set(...entry)
    left.push(copy)
  }
  for (const name of ['set', 'delete']) {
    const real = keychain[name]
    keychain[name] = (...args) => real(...args).then(kill)
  }
  const { sources, agents } = bob.engine.services()
  sources.saving.on(kill)
  agents.chosen.on(kill)
  await bob.apply(AFTER, PRUNE)
  const is = await stateOf(bob)

  const outcomes = new Set()
  for (const copy of left) {
    const engine = testEngine({ ...copy, scheduled: false })
    const state = await stateOf(withApply({ engine }))
    const isApplied = state.web.url.includes('moved')
    expect(state).toEqual(isApplied ? is : was)
    outcomes.add(isApplied)
  }
  expect(outcomes.size).toBe(2)
})

test('what was previewed is refused once the file or the settings have changed', async () => {
  const bob = await before()
  const preview = await bob.preview(AFTER, PRUNE)
  const refused = (file, options) =>
    expect(bob.run(file, preview, options)).rejects.toThrow('since the preview')
  await refused(JSON.parse(JSON.stringify(AFTER).replace(NEW, OLD)), PRUNE)
  await refused(AFTER)

  // The last of these comes while the keychain is being asked.
  const { keychain } = bob.engine
  const { set } = keychain
  keychain.set = async (...args) => {
    await bob.engine.invoke('rules.add', { action: 'deny', tool: 'late' })
    return set(...args)
  }
  await refused(AFTER, PRUNE)
  expect((await stateOf(bob)).secrets).toEqual([GONE, OLD])
})

test('of two runs of one preview, one is applied', async () => {
  const bob = await before()
  const preview = await bob.preview(AFTER, PRUNE)
  const runs = await Promise.allSettled([1, 2].map(() => bob.run(AFTER, preview, PRUNE)))
  expect(runs.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected'])
})
