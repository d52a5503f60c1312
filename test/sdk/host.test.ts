import { once } from 'node:events'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { z } from 'zod'
import { createToolHost } from '../../src/sdk/index.ts'
import { MINUTE } from '../../src/shared/time.ts'
import { apiCaller } from '../main/server/catalog-api/caller.ts'
import { addServer } from '../support/gateway.ts'
import { tool } from '../support/mcp-server/index.ts'
import { send, testRuntime } from '../support/runtime.ts'

function hostFor({ url }, token) {
  const errors = []
  const host = createToolHost({ url, token, onError: (error) => errors.push(error.message) })
  onTestFinished(() => host.stop())
  return Object.assign(host, { errors })
}

async function setUp() {
  const runtime = await testRuntime()
  const { token } = await runtime.invoke('hosts.add', { name: 'Orders' })
  const host = hostFor(runtime, token)
  host.tool(
    'lookupOrder',
    { description: 'Find an order', input: z.object({ id: z.string() }) },
    ({ id }) => ({ id }),
  )
  return { runtime, token, host }
}

async function call(runtime, name, input = {}, run_id) {
  const made = await runtime.invoke('calls.run', {
    tool: name,
    arguments_json: JSON.stringify(input),
    run_id,
  })
  return { ...made, result: JSON.parse(made.result_json) }
}

const modelNames = async (runtime) =>
  (await runtime.invoke('tools.list')).tools.map((one) => one.model_tool_name)

describe('a Tool', () => {
  test('gives text for a string, a structured result for a value, and a failure for a throw', async () => {
    const { runtime, host } = await setUp()
    host
      .tool('text', {}, () => 'plain')
      .tool('list', {}, async () => [1, null])
      .tool('nothing', {}, () => {})
    host.tool('throws', {}, () => Promise.reject(new Error('No stock'))).tool('big', {}, () => 1n)
    await host.start()
    expect((await call(runtime, 'sdk_text')).result.content).toEqual([
      { type: 'text', text: 'plain' },
    ])
    expect((await call(runtime, 'sdk_list')).result.structuredContent).toEqual([1, null])
    expect(await call(runtime, 'sdk_nothing')).toMatchObject({
      outcome: 'succeeded',
      result: { content: [] },
    })
    expect(await call(runtime, 'sdk_throws')).toMatchObject({
      outcome: 'failed',
      reason: 'tool_error',
      error: 'No stock',
    })
    expect((await call(runtime, 'sdk_big')).error).toContain('ran, but its result is not JSON')
  })

  test('whose result is too large is not told of a contract that it cannot have', async () => {
    const { runtime, host } = await setUp()
    await host.tool('long', {}, () => 'x'.repeat(1_500_000)).start()
    expect((await call(runtime, 'sdk_long')).error).toBe('A text block is over 1 MiB.')
  })

  test('runs only with arguments that fit its schema, of either kind', async () => {
    const { runtime, host } = await setUp()
    const handler = vi.fn<(input: { count: number }) => number>(({ count }) => count)
    host.tool('zod', { input: z.object({ count: z.int().default(3) }) }, handler)
    host.tool(
      'plain',
      { input: { type: 'object', properties: { count: { type: 'integer' } } } },
      handler,
    )
    await host.start()
    for (const name of ['sdk_zod', 'sdk_plain']) {
      expect((await call(runtime, name, { count: 'two' })).error).toMatch(
        /Invalid arguments.*count/,
      )
    }
    expect(handler).not.toHaveBeenCalled()
    expect((await call(runtime, 'sdk_zod')).result.structuredContent).toBe(3)
    expect((await call(runtime, 'sdk_plain', { count: 0 })).result.structuredContent).toBe(0)
  })

  test('is not run with an integer that would be rounded', async () => {
    const { runtime, host } = await setUp()
    await host.tool('same', {}, (input) => input).start()
    const id = JSON.rawJSON('9007199254740993')
    expect((await call(runtime, 'sdk_same', { id })).error).toContain(
      '9007199254740993 is too long',
    )
    const safe = { id: '9007199254740993', ratio: 0.1 + 0.2 }
    expect((await call(runtime, 'sdk_same', safe)).result.structuredContent).toEqual(safe)
  })

  test('reports progress, and is aborted when its Call is cancelled', async () => {
    const { runtime, host } = await setUp()
    const aborted = Promise.withResolvers()
    host.tool('slow', {}, (_, { signal, progress }) => {
      progress({ progress: 1, total: 2 })
      return once(signal, 'abort').then(aborted.resolve)
    })
    await host.start()
    runtime.engine.subscribe(
      ({ type, run_id }) => type === 'progress' && runtime.invoke('calls.cancel', { run_id }),
    )
    expect(await call(runtime, 'sdk_slow', {}, 'run')).toMatchObject({
      outcome: 'outcome_unknown',
      reason: 'cancelled',
    })
    await aborted.promise
  })

  test('is refused at once for a repeated name or an input that is no object', async () => {
    const { host } = await setUp()
    expect(() => host.tool('lookupOrder', {}, () => '')).toThrow('already has a Tool')
    expect(() => host.tool('text', { input: z.string() }, () => '')).toThrow(
      'must describe an object',
    )
  })

  test('is published when declared after the start, and named if it cannot be offered', async () => {
    const { runtime, host } = await setUp()
    await host.start()
    host
      .tool('late', {}, () => '')
      .tool('odd', { input: z.object({ _meta: z.string() }) }, () => '')
    await expect.poll(() => host.errors).toEqual([expect.stringContaining('odd is not offered')])
    expect(await modelNames(runtime)).toEqual(['sdk_late', 'sdk_lookup_order', null])
  })
})

describe('a Tool Host', () => {
  test('collides with other hosts by the usual rules, and not with a Connection', async () => {
    const { runtime, host } = await setUp()
    await host.start()
    await addServer(runtime, 'Remote', { tools: [tool('lookupOrder')] })
    expect(await modelNames(runtime)).toEqual(['sdk_lookup_order', 'mcp_lookup_order'])
    const { token } = await runtime.invoke('hosts.add', { name: 'Archive' })
    await hostFor(runtime, token)
      .tool('lookup_order', {}, () => '')
      .start()
    expect(await modelNames(runtime)).toEqual([
      'sdk_archive_lookup_order',
      'sdk_orders_lookup_order',
      'mcp_lookup_order',
    ])
  })

  test('appears as sdk in the catalog API, and in Analytics', async () => {
    const { runtime, host } = await setUp()
    await host.start()
    await call(runtime, 'sdk_lookup_order', { id: '7' })
    const tools = await (await apiCaller(runtime)).all('/tool-sources/tools?source_kind=sdk')
    expect(tools).toMatchObject([
      { source_kind: 'sdk', source_name: 'Orders', description: 'Find an order' },
    ])
    runtime.clock.jump(1)
    const { groups } = await runtime.invoke('analytics.query', { agent: 'Playground', by: 'tool' })
    expect(groups).toMatchObject([{ name: 'sdk_lookup_order', succeeded: 1 }])
  })

  test('expires after it stops, and is back when it starts again', async () => {
    const { runtime, host } = await setUp()
    await host.start()
    await host.stop()
    runtime.clock.jump(7 * MINUTE)
    expect((await runtime.invoke('sources.get', { source: 'Orders' })).freshness).toBe('expired')
    await host.start()
    expect((await call(runtime, 'sdk_lookup_order', { id: '7' })).outcome).toBe('succeeded')
  })

  test('lets a running Call finish as it stops', async () => {
    const { runtime, host } = await setUp()
    host.tool('last', {}, async () => {
      void host.stop()
      await new Promise(setImmediate)
      return 'finished'
    })
    await host.start()
    expect((await call(runtime, 'sdk_last')).outcome).toBe('succeeded')
  })

  test('waits for an engine that is not running, and finds it again after a restart', async () => {
    const { runtime, host } = await setUp()
    await runtime.stop()
    const starting = host.start()
    await expect.poll(() => host.errors).toEqual([expect.stringContaining('Waiting for Toolwatch')])
    const second = await runtime.restart()
    await starting
    const third = await second.restart()
    const checks = async () => (await third.invoke('sources.check', { source: 'Orders' })).ok
    await expect.poll(checks).toBe(true)
    expect((await call(third, 'sdk_lookup_order', { id: '7' })).outcome).toBe('succeeded')
  })

  test('is refused while another runs with its token', async () => {
    const { runtime, host, token } = await setUp()
    await host.start()
    await expect(hostFor(runtime, token).start()).rejects.toThrow('already running')
    expect(await modelNames(runtime)).toEqual(['sdk_lookup_order'])
  })

  test('is cut off when its token is rotated', async () => {
    const { runtime, host, token } = await setUp()
    await host.start()
    await runtime.invoke('hosts.rotate', { source: 'Orders' })
    expect(await call(runtime, 'sdk_lookup_order', { id: '7' })).toMatchObject({
      reason: 'not_sent',
      sent: false,
    })
    await expect
      .poll(() => host.errors)
      .toEqual([expect.stringContaining('refused this host token')])
    await expect(hostFor(runtime, token).start()).rejects.toThrow('refused this host token')
  })

  test('fails to start over a limit of the strict contract', async () => {
    const { host } = await setUp()
    host.tool('wordy', { description: 'x'.repeat(4097) }, () => '')
    await expect(host.start()).rejects.toThrow(/4,096/)
  })

  test('serves nobody but the engine', async () => {
    const { runtime, host, token } = await setUp()
    const attach = vi.spyOn(runtime.services().upstreams, 'attachHost')
    await host.start()
    const [[, { url }]] = attach.mock.calls
    const { status } = await send(url, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
    })
    expect(status).toBe(401)
  })
})
