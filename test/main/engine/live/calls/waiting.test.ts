import { expect, test } from 'vitest'
import { gatewayWithServer } from '../../../../support/gateway.ts'

test.for([
  ['sources.update', { source: 'Up', calls_allowed: false, wait: false }, 'calls_blocked'],
  ['agents.unassign', { agent: 'Bot', sources: ['Up'] }, 'not_assigned'],
])('%s stops a Call that is still waiting for its session', async ([operation, input, reason]) => {
  const { engine, gateway, server, lastCall } = await gatewayWithServer()
  const [asked, allowed] = [Promise.withResolvers(), Promise.withResolvers()]
  engine.services().upstreams.retire(engine.services().sources.find('Up'))
  server.intercept(async () => {
    asked.resolve()
    await allowed.promise
    return false
  })
  const calling = gateway.call('mcp_echo')
  await asked.promise
  await engine.invoke(operation, input)
  allowed.resolve()
  await calling

  expect(server.calls).toEqual([])
  expect(await lastCall()).toMatchObject({ reason, sent: false })
})

test('calls can be blocked while an edit waits for the keychain, and stay blocked after it', async () => {
  const { engine, gateway, server, lastCall } = await gatewayWithServer()
  const [asked, unlocked] = [Promise.withResolvers(), Promise.withResolvers()]
  const { set } = engine.keychain
  engine.keychain.set = async (...entry) => {
    asked.resolve()
    await unlocked.promise
    await set(...entry)
  }
  const target = {
    ...server.source.target,
    auth: { mode: 'bearer', token: 'tok-5f2c9e71d0b34a68' },
  }
  const editing = engine.invoke('sources.update', { source: 'Up', target })
  await asked.promise
  await engine.invoke('sources.update', { source: 'Up', calls_allowed: false })
  await gateway.call('mcp_echo')
  expect(await lastCall()).toMatchObject({ reason: 'calls_blocked' })

  unlocked.resolve()
  expect(await editing).toMatchObject({
    calls_allowed: false,
    target: { auth: { mode: 'bearer' } },
  })
})
