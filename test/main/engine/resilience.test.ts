import { expect, test } from 'vitest'
import { testEngine } from '../../support/engine.ts'
import { gatewayWithServer, serveGateway } from '../../support/gateway.ts'

test('a listener that throws is logged, and the others still hear', () => {
  const logged = []
  const engine = testEngine({ log: { error: (_details, message) => logged.push(message) } })
  const heard = []
  engine.subscribe(() => {
    throw new Error('Broken')
  })
  engine.subscribe((event) => heard.push(event))
  engine.services().events.emit({ type: 'changed', topics: ['sources'] })
  expect([heard.length, logged.length]).toEqual([1, 1])
})

test('a store that cannot be read fails a request to the gateway, not the process', async () => {
  const { engine: first, agent } = await gatewayWithServer()
  const engine = await first.restart({ scheduled: false })
  const gateway = await serveGateway(engine, agent.token)
  engine.services().db.exec('DROP TABLE catalog_tools')
  const stream = await gateway.post('', {}, { method: 'GET', body: null })
  expect(stream.status).toBe(500)
})

test('waking after the engine has stopped starts nothing', async () => {
  const { engine } = await gatewayWithServer()
  await engine.close()
  const timers = engine.clock.pending()
  engine.wake()
  expect(engine.clock.pending()).toEqual(timers)
})
