import { expect, test } from 'vitest'
import { gatewayWithServer } from '../../../../support/gateway.ts'

/** A server whose `hold` Tool answers 500 while `broken` is set. */
async function flakyServer() {
  const world = await gatewayWithServer()
  const state = { broken: true }
  world.server.intercept((message, _req, res) => {
    if (!state.broken || message?.params?.name !== 'hold') return false
    res.writeHead(500).end()
    return true
  })
  const reasons = async (count, name = 'mcp_hold') => {
    const found = []
    while (found.length < count)
      found.push((await world.engine.invoke('calls.run', { tool: name })).reason)
    return found
  }
  return { ...world, state, reasons }
}

const BAD = 'invalid_response'

test('three failures in a row pause that Tool for 30 s, and no other', async () => {
  const { engine, reasons } = await flakyServer()
  expect(await reasons(4)).toEqual([BAD, BAD, BAD, 'paused'])
  expect(await reasons(1, 'mcp_echo')).toEqual([null])
  expect((await engine.invoke('system.status')).attention).toMatchObject([{ kind: 'tool_paused' }])

  await engine.clock.advance(29_999)
  expect(await reasons(1)).toEqual(['paused'])
  await engine.clock.advance(1)
  expect(await reasons(2)).toEqual([BAD, 'paused'])
})

test('one trial goes through after the pause while others wait, and its success clears the count', async () => {
  const { engine, server, state, reasons } = await flakyServer()
  await reasons(3)
  await engine.clock.advance(30_000)
  state.broken = false

  const trial = reasons(1)
  await server.waitForCall()
  expect(await reasons(1)).toEqual(['paused'])
  server.release()
  expect(await trial).toEqual([null])

  state.broken = true
  expect(await reasons(4)).toEqual([BAD, BAD, BAD, 'paused'])
})

test('a cancelled Call neither counts nor clears, and frees the trial', async () => {
  const { engine, server, state, reasons } = await flakyServer()
  const cancelled = async (count) => {
    state.broken = false
    const call = engine.invoke('calls.run', { tool: 'mcp_hold', run_id: 'run' })
    await server.waitForCall(count)
    await engine.invoke('calls.cancel', { run_id: 'run' })
    state.broken = true
    return (await call).reason
  }
  await reasons(2)
  expect(await cancelled(1)).toBe('cancelled')
  expect(await reasons(2)).toEqual([BAD, 'paused'])
  await engine.clock.advance(30_000)
  expect(await cancelled(2)).toBe('cancelled')
  expect(await reasons(2)).toEqual([BAD, 'paused'])
})

test("a Tool's own errors never pause it", async () => {
  const { reasons } = await flakyServer()
  expect(await reasons(5, 'mcp_fail')).toEqual(Array.from({ length: 5 }, () => 'tool_error'))
})

test.for(['sources.check', 'sources.restart'])(
  '%s clears the pauses, and a scheduled Check does not',
  async (operation) => {
    const { engine, reasons } = await flakyServer()
    await reasons(3)
    await engine.services().checks.check(engine.services().sources.find('Up'))
    expect(await reasons(1)).toEqual(['paused'])
    await engine.invoke(operation, { source: 'Up' })
    expect(await reasons(3)).toEqual([BAD, BAD, BAD])
  },
)
