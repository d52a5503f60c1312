import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import Database from 'better-sqlite3'
import { expect, test } from 'vitest'
import { isBeingRewritten } from '../../../../../src/main/engine/base/store/erase.ts'
import { storeFile } from '../../../../../src/main/engine/base/store/open.ts'
import { pruneEverything } from '../../../../../src/main/engine/insight/retention/prune.ts'
import { claimFolder } from '../../../../../src/main/server/claim-folder.ts'
import { MIB } from '../../../../../src/shared/limits.ts'
import { DAY } from '../../../../../src/shared/time.ts'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'
import { gatewayWithServer } from '../../../../support/gateway.ts'

function everythingIn(home) {
  const files = readdirSync(home).filter((name) => name.startsWith('toolwatch.db'))
  return files.map((name) => readFileSync(join(home, name), 'latin1')).join('')
}

/** The folder as a killed process would have left it. */
function asIfKilled(engine) {
  const home = scratchFolder()
  for (const name of ['toolwatch.db', 'toolwatch.db-wal']) {
    cpSync(join(engine.home, name), join(home, name))
  }
  return home
}

test('a removed setting cannot be read from the folder after a stop, or a kill and a start', async () => {
  const engine = testEngine({ scheduled: false })
  const target = (command) => ({ type: 'stdio', command })
  for (const name of ['edited', 'deleted']) {
    await engine.invoke('sources.add', { name, target: target(`old-${name}-server`), wait: false })
  }
  expect(everythingIn(engine.home)).toMatch(/old-edited-server.*old-deleted-server/s)
  await engine.invoke('sources.update', { source: 'edited', target: target('new'), wait: false })
  await engine.invoke('sources.remove', { source: 'deleted' })

  const { home } = testEngine({ home: asIfKilled(engine), scheduled: false })
  await engine.close()
  expect(everythingIn(engine.home) + everythingIn(home)).not.toMatch(/old-\w+-server/)
})

test('pruned payloads are erased, and their space is given back', async () => {
  const { engine, gateway } = await gatewayWithServer({}, {}, { scheduled: false })
  await Promise.all(
    Array.from({ length: 60 }, (_, at) =>
      gateway.call('mcp_echo', { text: 'confidential '.repeat(at ** 2) }),
    ),
  )
  await engine.services().tally.catchUp()
  engine.clock.jump(31 * DAY)
  await gateway.call('mcp_echo', { text: 'recent' })
  expect(everythingIn(engine.home).length).toBeGreaterThan(2_000_000)
  Array.from(pruneEverything(engine.services()))

  const { home } = testEngine({ home: asIfKilled(engine), scheduled: false })
  expect(everythingIn(home)).not.toContain('confidential')
  expect(everythingIn(home)).toContain('recent')
  expect(statSync(storeFile(home)).size).toBeLessThan(500_000)
})

test('one pruned payload has a large file rewritten at the stop, which the next engine waits for', async () => {
  const { engine, gateway } = await gatewayWithServer({}, {}, { scheduled: false })
  const { home } = engine
  await gateway.call('mcp_echo', { text: 'confidential '.repeat(5000) })
  await engine.services().tally.catchUp()
  engine.services().db.exec(`CREATE TABLE ballast AS SELECT zeroblob(${257 * MIB})`)
  engine.clock.jump(31 * DAY)
  Array.from(pruneEverything(engine.services()))
  const freePages = ({ db }) => db.pragma('freelist_count', { simple: true })
  expect(freePages(engine.services())).toBeGreaterThan(0)

  let closed = false
  void engine.close().then(() => (closed = true))
  const isBusyOrClosed = () => isBeingRewritten(home) || closed
  while (!isBusyOrClosed()) await setImmediate()
  expect(closed).toBe(false)
  const open = () => testEngine({ home, scheduled: false })
  const { opened } = await claimFolder(home, open, { waitMs: 0 })
  expect([freePages(opened.services()), isBeingRewritten(home)]).toEqual([0, false])
  expect(readFileSync(storeFile(home)).includes('confidential')).toBe(false)
})

test('what format 1 left readable is erased by the migration, with its copy', () => {
  const home = scratchFolder()
  cpSync('test/fixtures/format-1', home, { recursive: true })
  new Database(storeFile(home))
    .exec(
      `INSERT INTO settings VALUES ('old', printf('%.*c', 9000, '~')); DELETE FROM settings WHERE key = 'old'`,
    )
    .close()
  expect(everythingIn(home)).toContain('~~~~~~~~')
  testEngine({ home, scheduled: false })
  expect(everythingIn(home)).not.toContain('~~~~~~~~')
})
