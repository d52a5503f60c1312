import { expect, test } from 'vitest'
import { KIB } from '../../../../../src/shared/limits.ts'
import { addServer, gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

const OWN = 'own-credential-0123456789'
const OTHER = 'other/credential+9876543210'
const bearer = (token) => ({ target: { auth: { mode: 'bearer', token } } })

async function twoSources() {
  const world = await gatewayWithServer({}, bearer(OWN))
  const headers = { 'X-Region': 'europe-west-12-zone-b' }
  await addServer(
    world.engine,
    'Other',
    { tools: [tool('other')] },
    { target: { ...bearer(OTHER).target, headers } },
  )
  const stored = async () => world.engine.invoke('calls.get', { id: (await world.lastCall()).id })
  return { ...world, stored }
}

test("a Toolwatch token or another Source's credential is never sent, however it is spelled", async () => {
  const { engine, gateway, agent, server, stored } = await twoSources()
  await engine.invoke('sources.update', { source: 'Other', enabled: false })
  const escaped = OTHER.replace('o', String.raw`\u006f`).replace('/', String.raw`\/`)

  for (const values of [
    JSON.stringify({ deep: [{ note: `use ${agent.token} now` }] }),
    JSON.stringify({ [OTHER]: true }),
    JSON.stringify({ url: `https://example.com/?key=${encodeURIComponent(OTHER)}` }),
    `{"a":"${escaped}"}`,
    `{"a":"${OTHER}","a":"hidden by the repeated key"}`,
  ]) {
    await gateway.post(
      `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mcp_echo","arguments":${values}}}`,
    )
    const call = await stored()
    expect(call).toMatchObject({
      outcome: 'safety_blocked',
      reason: 'secret_in_arguments',
      sent: false,
    })
    expect(call.arguments_json).toContain('••••')
    expect(call.arguments_json).not.toMatch(/9876543210|twa_/)
  }
  await gateway.request('tools/call', { name: 'mcp_echo', _meta: { note: agent.token } })
  expect(server.calls).toEqual([])
  expect(Object.values((await engine.invoke('analytics.query')).total).filter(Boolean)).toEqual([])
})

test('credentials are known from the first Call after a restart, even those of a disabled Source', async () => {
  const { engine } = await twoSources()
  await engine.invoke('sources.update', { source: 'Other', enabled: false })
  const next = await engine.restart()
  const call = await next.invoke('calls.run', {
    tool: 'mcp_echo',
    arguments_json: JSON.stringify({ a: OTHER }),
  })
  expect(call.outcome).toBe('safety_blocked')
})

test("a region, a token that is not ours and the Source's own credential block nothing", async () => {
  const { gateway, stored } = await twoSources()
  const values = { region: 'europe-west-12-zone-b', lookalike: `twa_${'0'.repeat(48)}`, own: OWN }
  const { result } = await gateway.call('mcp_echo', values)
  expect(JSON.parse(result.content[0].text)).toEqual(values)
  expect(JSON.stringify(await stored())).not.toContain(OWN)
})

test('a payload is kept up to 256 KiB, and is masked before it is cut', async () => {
  const { gateway, stored } = await twoSources()
  const ofSize = (bytes, end = '') => ({ a: 'x'.repeat(bytes - '{"a":""}'.length) + end })

  await gateway.call('mcp_release', ofSize(256 * KIB))
  expect(await stored()).toMatchObject({ arguments_cut: false, arguments_masked: false })
  await gateway.call('mcp_release', ofSize(256 * KIB + 1))
  expect(await stored()).toMatchObject({ arguments_cut: true })

  await gateway.call('mcp_release', ofSize(256 * KIB - 10, OWN))
  expect((await stored()).arguments_json).toMatch(/x••••("\})?$/)

  await gateway.call('mcp_echo', { a: '😀'.repeat(100 * KIB) })
  const { result_json: result, result_cut: cut } = await stored()
  expect(cut).toBe(true)
  expect(result.endsWith('😀')).toBe(true)
  expect(Buffer.byteLength(result)).toBeGreaterThan(256 * KIB - 4)
  expect(Buffer.byteLength(result)).toBeLessThanOrEqual(256 * KIB)
})

test('without payloads, a Call that fails still keeps a short, masked error', async () => {
  const { engine, gateway, stored } = await twoSources()
  await engine.invoke('sources.update', { source: 'Up', keep_payloads: false })
  await gateway.call('mcp_fail', { message: `Bad key ${OWN}. ${'More. '.repeat(5000)}` })
  const call = await stored()
  expect(call).toMatchObject({ arguments_json: null, result_json: null })
  expect(call.error).toMatch(/^Bad key ••••\. More/)
  expect(call.error.length).toBeLessThanOrEqual(3000)
})

test('Calls group into Tasks by trace id, else by session or Agent with a five-minute gap', async () => {
  const { engine, gateway, lastCall } = await gatewayWithServer()
  const taskOf = async (meta, headers) => {
    await gateway.request('tools/call', { name: 'mcp_echo', _meta: meta }, headers)
    return (await lastCall()).task_id
  }
  const traceparent = (span) => `00-${'ab'.repeat(16)}-${span.repeat(16)}-01`
  const opened = await gateway.post({
    jsonrpc: '2.0',
    id: 0,
    method: 'initialize',
    params: {
      protocolVersion: '2025-11-25',
      capabilities: {},
      clientInfo: { name: 'test', version: '1' },
    },
  })
  const session = { 'mcp-session-id': opened.headers.get('mcp-session-id') }

  const first = await taskOf()
  const traced = await taskOf({ traceparent: traceparent('1') })
  const inSession = await taskOf({}, session)
  engine.clock.jump(5 * 60_000 - 1)
  expect(await taskOf()).toBe(first)
  expect(await taskOf({}, session)).toBe(inSession)
  engine.clock.jump(5 * 60_000)
  const later = await taskOf()
  expect(await taskOf({}, { traceparent: traceparent('2') })).toBe(traced)
  expect(new Set([first, traced, inSession, later]).size).toBe(4)
})

test('Calls keep their own ids and start times when the clock goes back', async () => {
  const { engine } = await gatewayWithServer()
  const run = () => engine.invoke('calls.run', { tool: 'mcp_echo' })
  const first = await run()
  engine.clock.jump(10_000)
  const second = await run()
  engine.clock.jump(-10_000)
  const third = await run()
  engine.clock.jump(10_000)
  const fourth = await run()
  expect(new Set([first.id, second.id, third.id, fourth.id]).size).toBe(4)
  expect([third.started_at, fourth.started_at]).toEqual([first.started_at, second.started_at])
})

test('running as an Agent borrows its admission, and is recorded under the Playground', async () => {
  const { engine } = await twoSources()
  const as = (agent) => engine.invoke('calls.run', { tool: 'other', source: 'Other', agent })
  expect(await as('Bot')).toMatchObject({ agent_name: 'Playground', reason: 'not_assigned' })
  expect(await as(undefined)).toMatchObject({
    agent_name: 'Playground',
    outcome: 'succeeded',
    model_tool_name: 'mcp_other',
  })
})

test('when the store cannot be written nothing is sent, and an Outcome waits until it can be', async () => {
  const { engine, gateway, server, lastCall } = await gatewayWithServer()
  const { db } = engine.services()
  const held = gateway.call('mcp_hold')
  await server.waitForCall()

  db.pragma(`max_page_count = ${db.pragma('page_count', { simple: true })}`)
  const refused = await gateway.call('mcp_echo', { large: 'x'.repeat(100 * KIB) })
  expect(refused.result).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/^Nothing was sent.*disk .* is full/) }],
  })
  expect(server.calls).toHaveLength(1)

  db.pragma('query_only = ON')
  server.release()
  expect((await held).result.content[0].text).toContain('may have run')

  db.pragma('query_only = OFF')
  db.pragma('max_page_count = 1000000')
  await engine.clock.advance(2000)
  await expect.poll(lastCall).toMatchObject({ native_tool_name: 'hold', outcome: 'succeeded' })
  expect((await gateway.call('mcp_echo')).result.isError).toBeUndefined()
})
