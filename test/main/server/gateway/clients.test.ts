import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js'
import { describe, expect, test } from 'vitest'
import { gatewayWithServer } from '../../../support/gateway.ts'
import { STANDARD_TOOLS, tool } from '../../../support/mcp-server/index.ts'

function call(client, major, params, options) {
  return major === 1
    ? client.callTool(params, undefined, options)
    : client.callTool(params, options)
}

describe.each([
  [1, '2025-06-18'],
  [1, '2026-07-28'],
  [2, '2025-11-25'],
  [2, '2026-07-28'],
])('the %i.x SDK client, with a server of %s', (major, revision) => {
  test('lists model names, calls a Tool, and the Call is recorded', async () => {
    const { gateway, agent, server, lastCall } = await gatewayWithServer({ revision })
    const client = await gateway.client(major)
    expect(client.transport.protocolVersion).toBe(major === 1 ? '2025-11-25' : '2026-07-28')

    const { tools } = await client.listTools()
    expect(tools.map(({ name }) => name)).toEqual(
      STANDARD_TOOLS.map(({ name }) => `mcp_${name}`).sort(),
    )
    const result = await client.callTool({ name: 'mcp_echo', arguments: { text: 'héllo' } })

    expect(result.content).toEqual([{ type: 'text', text: '{"text":"héllo"}' }])
    expect(await lastCall()).toMatchObject({
      agent_id: agent.id,
      source_id: server.source.source_id,
      native_tool_name: 'echo',
      model_tool_name: 'mcp_echo',
      outcome: 'succeeded',
      reason: null,
      error: null,
      sent: true,
    })
    expect(JSON.stringify(server.requests)).not.toContain(agent.token)
  })

  test('gets progress, and its cancellation reaches the server', async () => {
    const { gateway, server, lastCall } = await gatewayWithServer({ revision })
    const client = await gateway.client(major)
    const steps = []
    const abort = new AbortController()
    const onprogress = (step) => steps.push(step) === 3 && abort.abort()

    const params = { name: 'mcp_progress', arguments: { hold: true } }
    await expect(call(client, major, params, { onprogress, signal: abort.signal })).rejects.toThrow(
      /abort/i,
    )

    expect(steps[2]).toMatchObject({ progress: 3, total: 3, message: 'Step 3' })
    await (
      await server.waitForCall()
    ).cancelled
    await expect
      .poll(lastCall)
      .toMatchObject({ outcome: 'outcome_unknown', reason: 'cancelled', sent: true })
  })

  test("an error whose structured content does not fit the output schema keeps the server's text", async () => {
    const outputSchema = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] }
    const failure = {
      isError: true,
      content: [{ type: 'text', text: 'Quota used up' }],
      structuredContent: { code: 429 },
    }
    const { gateway, lastCall } = await gatewayWithServer({
      revision,
      tools: [tool('count', { outputSchema })],
      results: { count: failure },
    })
    const client = await gateway.client(major)
    await client.listTools()

    expect(await client.callTool({ name: 'mcp_count' })).toMatchObject({
      isError: true,
      content: failure.content,
    })
    expect(await lastCall()).toMatchObject({
      outcome: 'failed',
      reason: 'tool_error',
      error: 'Quota used up',
    })
  })
})

test('structured content that is not an object is wrapped for an old client alone', async () => {
  const { gateway } = await gatewayWithServer({
    revision: '2026-07-28',
    tools: [tool('primes', { outputSchema: { type: 'array', items: { type: 'integer' } } })],
    results: { primes: { content: [], structuredContent: [2, 3] } },
  })
  const [old, current] = [await gateway.client(1), await gateway.client(2)]
  await Promise.all([old.listTools(), current.listTools()])

  expect(await old.callTool({ name: 'mcp_primes' })).toMatchObject({
    structuredContent: { result: [2, 3] },
    content: [{ type: 'text', text: '[2,3]' }],
  })
  expect((await current.callTool({ name: 'mcp_primes' })).structuredContent).toEqual([2, 3])
})

test('clients of both eras hear of a list that really changed, and of no other', async () => {
  const { engine, gateway, server } = await gatewayWithServer()
  const heard = { old: 0, current: 0 }
  const old = await gateway.client(1)
  old.setNotificationHandler(ToolListChangedNotificationSchema, () => heard.old++)
  const current = await gateway.client(2)
  current.setNotificationHandler('notifications/tools/list_changed', () => heard.current++)
  await current.listen({ toolsListChanged: true })
  await old.listTools()
  const announced = async (change) => {
    const before = engine.events.length
    await change()
    await expect.poll(() => engine.events.length).toBeGreaterThan(before)
  }

  await announced(() => engine.invoke('sources.check', { source: 'Up' }))
  await announced(() => engine.invoke('sources.update', { source: 'Up', name: 'Renamed' }))
  server.setTools([tool('fresh')])
  await engine.invoke('sources.check', { source: 'Renamed' })
  await expect.poll(() => heard).toEqual({ old: 1, current: 1 })

  await server.close()
  await engine.clock.advance(7 * 60_000)
  await expect.poll(() => heard).toEqual({ old: 2, current: 2 })
  expect((await current.listTools()).tools).toEqual([])
})

test('a null that a server writes for an absent member is no reason to doubt its result', async () => {
  const { gateway, lastCall } = await gatewayWithServer()
  const client = await gateway.client(1)
  const json = '{"content":null,"structuredContent":{"paid":true},"isError":null}'
  expect(await client.callTool({ name: 'mcp_raw', arguments: { json } })).toEqual({
    content: [],
    structuredContent: { paid: true },
  })
  expect(await lastCall()).toMatchObject({ outcome: 'succeeded' })
})
