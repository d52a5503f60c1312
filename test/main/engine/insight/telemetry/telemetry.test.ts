import { expect, onTestFinished, test } from 'vitest'
import { startCollector } from '../../../../support/collector.ts'
import { testEngine } from '../../../../support/engine.ts'
import { gatewayWithServer } from '../../../../support/gateway.ts'

async function exporting(options) {
  const collector = await startCollector(options)
  onTestFinished(collector.close)
  const world = await gatewayWithServer()
  await world.gateway.call('mcp_release')
  await world.engine.invoke('settings.update', { telemetry_url: collector.url })
  return { ...world, collector }
}

const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]))

test("Calls and Checks are exported once it is on, continuing the Agent's trace, with no payloads", async () => {
  const { engine, gateway, collector } = await exporting()
  const [traceId, spanId] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7']
  await gateway.request('tools/call', {
    name: 'mcp_echo',
    arguments: { a: 'private words' },
    _meta: { traceparent: `00-${traceId}-${spanId}-01` },
  })
  await gateway.call('mcp_fail', { message: 'private words' })
  await engine.invoke('sources.check', { source: 'Up' })
  await engine.invoke('settings.update', { telemetry_url: null })
  await gateway.call('mcp_release')

  await expect.poll(() => collector.spans().length * collector.metrics().length).toBeGreaterThan(0)
  const [echo, fail, check, ...others] = collector.spans()
  expect(echo).toMatchObject({ name: 'tools/call mcp_echo', traceId, parentSpanId: spanId })
  expect(attributesOf(echo)).toMatchObject({
    'toolwatch.outcome': 'succeeded',
    'toolwatch.agent.name': 'Bot',
    'toolwatch.source.name': 'Up',
  })
  expect([fail.status.code, attributesOf(fail)['error.type']]).toEqual([2, 'tool_error'])
  expect([check.name, others]).toEqual(['check Up', []])
  expect(collector.metrics().map(({ name }) => name)).toEqual([
    'toolwatch.call.duration',
    'toolwatch.check.duration',
  ])
  expect(JSON.stringify(collector.bodies)).not.toContain('private words')
})

test('a collector that never answers holds up neither Calls nor stopping', async () => {
  const { engine, collector } = await exporting({ stuck: true })
  const burst = () =>
    Promise.all(Array.from({ length: 50 }, () => engine.invoke('calls.run', { tool: 'mcp_echo' })))
  while (collector.spans().length === 0) await burst()
  expect(new Set((await burst()).map(({ outcome }) => outcome))).toEqual(new Set(['succeeded']))
  await engine.close()
})

test('a collector that refuses or rejects exports needs attention until it takes one, or is turned off', async () => {
  const { engine, collector } = await exporting()
  const attention = async () => (await engine.invoke('system.status')).attention
  // A full batch of spans is exported at once.
  async function exportBatch(status, partialSuccess) {
    collector.answers['/v1/traces'] = { partialSuccess }
    collector.statuses['/v1/traces'] = status
    const before = collector.bodies['/v1/traces'].length
    while (collector.bodies['/v1/traces'].length === before)
      await Promise.all(
        Array.from({ length: 64 }, () => engine.invoke('calls.run', { tool: 'none' })),
      )
  }
  const refused = [
    { kind: 'telemetry', message: expect.stringContaining('traces: it answered HTTP 401') },
  ]

  await exportBatch(401)
  await expect.poll(attention).toMatchObject(refused)
  await exportBatch(200)
  await expect.poll(attention).toEqual([])
  await exportBatch(200, { rejectedSpans: '512', errorMessage: 'over quota' })
  await expect
    .poll(attention)
    .toMatchObject([{ message: expect.stringContaining('it rejected 512 spans (over quota)') }])
  await exportBatch(200, { rejectedSpans: '0', errorMessage: 'only a remark' })
  await expect.poll(attention).toEqual([])
  await exportBatch(401)
  await expect.poll(attention).toMatchObject(refused)
  await engine.invoke('settings.update', { telemetry_url: null })
  expect(await attention()).toEqual([])
})

test.for(['localhost:4318', 'https://user:pw@example.com', 'https://example.com/?key=abc'])(
  '%s is refused as a collector',
  async (url) => {
    await expect(testEngine().invoke('settings.update', { telemetry_url: url })).rejects.toThrow(
      'plain URL',
    )
  },
)
