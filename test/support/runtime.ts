import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { startRuntime } from '../../src/main/server/runtime.ts'
import { memoryKeychain, scratchFolder } from './engine.ts'
import { fakeClock } from './fake-clock.ts'

/** The engine and its port in this process, on the fake clock, stopped when the test ends. */
export async function testRuntime(overrides = {}) {
  const options = {
    port: 0,
    startedBy: 'person',
    clock: fakeClock(),
    random: () => 0.5,
    keychain: memoryKeychain(),
    env: { PATH: process.env.PATH },
    shellEnv: () => Promise.resolve({}),
    ...overrides,
    home: overrides.home ?? scratchFolder(),
  }
  const runtime = await startRuntime(options)
  onTestFinished(runtime.stop)
  const { home, clock } = options
  return Object.assign(runtime, {
    home,
    clock,
    core: runtime.engine.core,
    invoke: (name, input = {}) => runtime.engine.invoke(name, input),
    ownerToken: JSON.parse(readFileSync(join(home, 'engine.json'), 'utf8')).token,
    /** Stops, and starts again on the same folder, clock and port. */
    async restart() {
      await runtime.stop()
      return testRuntime({ ...options, port: Number(new URL(runtime.url).port) })
    },
  })
}
