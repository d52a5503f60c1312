import { spawnSync } from 'node:child_process'
import { readdirSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { startInTurn } from '../../src/cli/bridge/start-turn.ts'
import { writeRecord } from '../../src/main/server/engine-record.ts'
import { SECOND } from '../../src/shared/time.ts'
import { eventually, openBridge, processOf, withCommand } from '../support/bridge.ts'
import { scratchFolder } from '../support/engine.ts'
import { testRuntime } from '../support/runtime.ts'

const RECORD = { url: 'http://127.0.0.1:1', token: 't', pid: process.pid, started_by: 'bridge' }
const eight = (start) => Array.from({ length: 8 }, start)

test('of bridges that start together, only one loads an engine', async () => {
  const home = scratchFolder()
  const start = vi.fn<() => Promise<void>>(() =>
    Promise.resolve().then(() => writeRecord(home, RECORD)),
  )
  await Promise.all(eight(() => startInTurn(home, start)))
  expect(start).toHaveBeenCalledOnce()
  expect(readdirSync(home)).toEqual(['engine.json'])
})

test('when an engine cannot start, each bridge learns why', async () => {
  const home = scratchFolder()
  const start = () => Promise.reject(new Error('The port is taken.'))
  const ends = await Promise.allSettled(eight(() => startInTurn(home, start)))
  expect(ends.map(({ reason }) => reason.message)).toEqual(eight(() => 'The port is taken.'))
})

test.each([
  ['was killed', () => spawnSync(process.execPath, ['-e', '']).pid, undefined],
  ['left a process id that is now another program’s', () => process.pid, new Date(0)],
])('a bridge that %s holds up no other', async (_, pid, since) => {
  const home = scratchFolder()
  const file = join(home, 'engine.starting')
  writeFileSync(file, String(pid()))
  if (since) utimesSync(file, since, since)
  const start = vi.fn<() => Promise<void>>(() => Promise.resolve())
  const started = startInTurn(home, start)
  expect(start).toHaveBeenCalledOnce()
  await started
})

test('a data folder that is not there is left to the engine', async () => {
  const start = vi.fn<() => Promise<void>>(() => Promise.resolve())
  await startInTurn(join(scratchFolder(), 'none'), start)
  expect(start).toHaveBeenCalledOnce()
})

test('an engine that a bridge started runs no copy of its own before the client’s', async () => {
  const world = await withCommand()
  const { home, clock } = world.runtime
  await world.runtime.stop()
  const runtime = await testRuntime({ home, clock, startedBy: 'bridge' })
  const leases = () => runtime.services().upstreams.leases()
  await clock.advance(5 * SECOND)
  expect(leases()).toEqual([])

  const { pid } = await processOf(openBridge(world, { args: ['--source', 'My files'] }))
  await clock.advance(6 * SECOND)
  const names = () => leases().map((it) => [it.source.name, it.isOwn ? 'own' : it.pid])
  await eventually(() => Object.fromEntries(names())).toEqual({ 'My files': pid, Up: 'own' })
  expect(names()).toHaveLength(2)
})
