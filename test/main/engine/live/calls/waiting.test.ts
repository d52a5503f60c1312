import { expect, test } from 'vitest'
import { SECOND } from '../../../../../src/shared/time.ts'
import { addServer, gatewayWithServer, serveGateway } from '../../../../support/gateway.ts'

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

/** A Call to a Source with no secrets, while the keychain asks its user about another's. */
async function callBehindPrompt() {
  const { engine: first, agent, server } = await gatewayWithServer()
  const auth = { mode: 'bearer', token: 'tok-5f2c9e71d0b34a68' }
  await addServer(first, 'Other', { tools: [] }, { target: { auth } })
  const engine = await first.restart({ keychain: { get: () => new Promise(() => {}) } })
  const calling = (await serveGateway(engine, agent.token)).call('mcp_echo')
  await expect.poll(() => engine.services().calls.running).toBe(1)
  return { engine, server, calling }
}

test('a keychain that does not answer holds up other Sources for ten seconds at most', async () => {
  const { engine, server, calling } = await callBehindPrompt()
  await engine.clock.advance(10 * SECOND)
  expect((await calling).result.isError).toBeUndefined()
  expect(server.calls).toHaveLength(1)
})

test('a keychain that does not answer does not keep the engine from stopping', async () => {
  const { engine, server, calling } = await callBehindPrompt()
  await engine.close()
  expect((await calling).result.content[0].text).toContain('Nothing was sent')
  expect(server.calls).toEqual([])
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
