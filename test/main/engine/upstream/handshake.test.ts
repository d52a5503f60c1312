import { expect, onTestFinished, test } from 'vitest'
import { SECOND } from '../../../../src/shared/time.ts'
import { testEngine } from '../../../support/engine.ts'
import { startHttpServer } from '../../../support/mcp-server/index.ts'

test('a 2026-07-28 server that refuses initialize before it answers the probe still connects', async () => {
  const engine = testEngine({ scheduled: false })
  const [probed, warm] = [Promise.withResolvers(), Promise.withResolvers()]
  const server = await startHttpServer({
    revision: '2026-07-28',
    async intercept(message, _req, res) {
      if (message?.method === 'initialize') {
        const error = { code: -32601, message: 'No initialize here' }
        res.writeHead(200, { 'content-type': 'application/json' })
        return Boolean(res.end(JSON.stringify({ jsonrpc: '2.0', id: message.id, error })))
      }
      probed.resolve()
      await warm.promise
      return false
    },
  })
  onTestFinished(server.close)
  const adding = engine.invoke('sources.add', {
    name: 'Up',
    target: { type: 'http', url: server.url },
  })
  await probed.promise
  await engine.clock.advance(3 * SECOND)
  await expect
    .poll(async () =>
      JSON.stringify(await engine.invoke('traffic.list', { source: 'Up', whole: true })),
    )
    .toContain('No initialize here')
  warm.resolve()
  expect((await adding).last_check).toMatchObject({ ok: true, protocol_version: '2026-07-28' })
})
