import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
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
    services: runtime.engine.services,
    invoke: (name, input = {}) => runtime.engine.invoke(name, input),
    ownerToken: JSON.parse(readFileSync(join(home, 'engine.json'), 'utf8')).token,
    /** Stops, and starts again on the same folder, clock and port. */
    async restart() {
      await runtime.stop()
      return testRuntime({ ...options, port: Number(new URL(runtime.url).port) })
    },
  })
}

/** One request on a connection of its own. Unlike `fetch`, it sends any header as it is given. */
export async function send(url, { body, ...options } = {}) {
  const [response] = await once(request(url, { agent: false, ...options }).end(body), 'response')
  const content = await text(response)
  const isJson = response.headers['content-type']?.includes('json')
  const { statusCode: status, headers } = response
  return { status, headers, body: isJson ? JSON.parse(content) : content }
}
