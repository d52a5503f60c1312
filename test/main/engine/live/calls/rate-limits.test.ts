import { expect, test } from 'vitest'
import { MINUTE, SECOND } from '../../../../../src/shared/time.ts'
import { serveGateway } from '../../../../support/gateway.ts'
import { gatewayWithRule, textOf } from '../../../../support/held.ts'

const limitOf = (per_minute) => ({ action: 'limit', per_minute })

test('parallel Calls do not overshoot a limit, and each Agent has its own', async () => {
  const { engine, gateway, server } = await gatewayWithRule(limitOf(3))
  const { token } = await engine.invoke('agents.add', { name: 'Other', sources: ['Up'] })
  const gateways = [gateway, await serveGateway(engine, token)]
  await Promise.all(Array.from({ length: 20 }, (_, n) => gateways[n % 2].call('mcp_echo', { n })))
  const ofOther = server.calls.map((call) => call.arguments.n % 2)
  expect(ofOther.toSorted((a, b) => a - b)).toEqual([0, 0, 0, 1, 1, 1])
})

test('the wait that a blocked Call is told is exact, however often it tries', async () => {
  const { engine, gateway, rule, lastCall } = await gatewayWithRule(limitOf(2))
  const call = async () => textOf(await gateway.call('mcp_echo'))
  await call()
  await engine.clock.advance(20 * SECOND)
  await call()
  expect(await call()).toContain('Try again in 40 seconds.')
  expect(await engine.invoke('calls.get', { id: (await lastCall()).id })).toMatchObject({
    outcome: 'blocked',
    reason: 'rate_limited',
    sent: false,
    refused_by: rule.id,
  })
  await engine.clock.advance(40 * SECOND - 1)
  expect(await call()).toContain('Try again in 1 second.')
  await engine.clock.advance(1)
  expect([await call(), await call()]).toEqual(['{}', expect.stringContaining('in 20 seconds')])
})

test('a Call that is denied, declined or never leaves uses none of it', async () => {
  const { engine, gateway, server, held, lastCall } = await gatewayWithRule(limitOf(1))
  await engine.invoke('rules.add', { action: 'deny', tool: 'fail' })
  await engine.invoke('rules.add', { action: 'ask', tool: 'release' })
  await gateway.call('mcp_fail')
  const calling = gateway.call('mcp_release')
  await engine.invoke('held.decline', { id: (await held())[0].id })
  await calling
  engine.services().upstreams.retire(engine.services().sources.find('Up'))
  server.intercept((_message, _req, res) => !!res.destroy())
  await gateway.call('mcp_echo')
  expect(await lastCall()).toMatchObject({ reason: 'not_sent' })

  server.intercept(undefined)
  await engine.invoke('sources.check', { source: 'Up' })
  expect(textOf(await gateway.call('mcp_echo'))).toBe('{}')
})

test('held Calls count when they are allowed, and a used-up limit comes before asking', async () => {
  const { engine, gateway, server, held } = await gatewayWithRule(limitOf(1))
  await engine.invoke('rules.add', { action: 'ask' })
  const calling = [gateway.call('mcp_echo'), gateway.call('mcp_echo')]
  for (const { id } of await held(2)) await engine.invoke('held.allow', { id })
  await Promise.all(calling)
  expect(textOf(await gateway.call('mcp_echo'))).toContain('Try again')
  expect(server.calls).toHaveLength(1)
})

test('one command after another, each with its own engine, gets no new allowance', async () => {
  let { engine } = await gatewayWithRule(limitOf(2))
  const reasons = []
  for (const pause of [0, SECOND, SECOND, MINUTE - 2 * SECOND, 0]) {
    engine = await engine.restart({ scheduled: false })
    await engine.clock.advance(pause)
    reasons.push((await engine.invoke('calls.run', { source: 'Up', tool: 'echo' })).reason)
  }
  expect(reasons).toEqual([null, null, 'rate_limited', null, 'rate_limited'])
})
