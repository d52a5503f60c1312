import { once } from 'node:events'
import { expect, test } from 'vitest'
import { SECOND } from '../../../../../src/shared/time.ts'
import { gatewayWithServer } from '../../../../support/gateway.ts'

test.each(['2025-11-25', '2026-07-28'])(
  'a Check finds the new instructions of a %s server that keeps no session',
  async (revision) => {
    const options = { revision, instructions: 'Be brief.' }
    const { engine } = await gatewayWithServer(options, { contract: 'extended' })
    options.instructions = 'Be kind.'
    await engine.invoke('sources.check', { source: 'Up' })
    const { items } = await engine.invoke('history.diff', { source: 'Up' })
    expect(items).toMatchObject([{ type: 'instructions', kind: 'changed' }])
  },
)

test.each([
  ['2025-11-25', 'initialize'],
  ['2026-07-28', 'server/discover'],
])('a Check hangs up on a %s server that never answers its %s', async (revision, method) => {
  const { engine, server } = await gatewayWithServer({ revision }, { contract: 'extended' })
  const held = Promise.withResolvers()
  server.intercept((message, _req, res) => {
    if (message?.method !== method) return false
    held.resolve({ closed: once(res, 'close') })
    return true
  })
  const checking = engine.invoke('sources.check', { source: 'Up' })
  const { closed } = await held.promise
  await engine.clock.advance(10 * SECOND)
  expect(await checking).toMatchObject({ ok: true })
  const { messages } = await engine.invoke('traffic.list', { source: 'Up' })
  expect(messages.findLast((it) => it.method === method).state).toBe('unanswered')
  await closed
})
