import { once } from 'node:events'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { testRuntime } from '../support/runtime.ts'

/** The SDK shares code with the engine, which is free to use these. */
const NOT_IN_NODE_20 = [
  'JSON.rawJSON',
  'JSON.isRawJSON',
  'Promise.withResolvers',
  'Promise.try',
  'Object.groupBy',
  'Map.groupBy',
  'Array.fromAsync',
  'RegExp.escape',
  'Error.isError',
  ...['union', 'difference', 'intersection'].map((name) => `Set.prototype.${name}`),
  ...['map', 'filter', 'find', 'some', 'every', 'toArray'].map(
    (name) => `Iterator.prototype.${name}`,
  ),
]

test('a Tool Host serves Calls without what Node 20 lacks', async () => {
  const runtime = await testRuntime()
  const { token } = await runtime.invoke('hosts.add', { name: 'Orders' })
  const script = `
    ${NOT_IN_NODE_20.map((name) => `delete ${name}`).join('\n')}
    const { createToolHost } = await import('${import.meta.resolve('../../dist/sdk/index.js')}')
    const onError = (error) => console.log(error.message)
    const host = createToolHost({ url: '${runtime.url}', token: '${token}', onError })
    await host.tool('twice', {}, ({ n }) => String(2 * n)).start()
    console.log('started')`
  const child = execa(process.execPath, ['--input-type=module', '-e', script], { reject: false })
  onTestFinished(() => void child.kill())
  expect(String(await once(child.stdout, 'data'))).toBe('started\n')

  const made = await runtime.invoke('calls.run', {
    source: 'Orders',
    tool: 'twice',
    arguments_json: '{"n":21}',
  })
  expect(JSON.parse(made.result_json).content).toEqual([{ type: 'text', text: '42' }])
})
