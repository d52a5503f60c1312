import { expect, test } from 'vitest'
import { gatewayWithServer, MODERN_META } from '../../../support/gateway.ts'
import { tool } from '../../../support/mcp-server/index.ts'

const LONG = '9007199254740993'
const NEIGHBOUR = '9007199254740992'
const request = (id, method, params = '{}') =>
  `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}`
const cancellation = (id) =>
  `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":${id}}}`
const textOf = async (response) => (await response).text()

test('an id or progress token beyond 2^53 comes back with the same digits', async () => {
  const { gateway } = await gatewayWithServer()
  expect(await textOf(gateway.post(request(LONG, 'tools/list')))).toContain(`"id":${LONG},"result"`)
  const params = `{"name":"mcp_progress","_meta":{"progressToken":${LONG}}}`
  const stream = await textOf(gateway.post(request(LONG, 'tools/call', params)))
  expect(stream).toContain(`"progressToken":${LONG}`)
  expect(stream).toContain(`"id":${LONG},"result"`)
})

test('a cancellation tells ids beyond 2^53 apart', async () => {
  const { engine, gateway, server } = await gatewayWithServer()
  const held = gateway.post(request(LONG, 'tools/call', '{"name":"mcp_hold"}'))
  await server.waitForCall()
  await gateway.post(cancellation(NEIGHBOUR))
  await gateway.call('mcp_echo')
  expect(engine.services().calls.running).toBe(1)
  await gateway.post(cancellation(LONG))
  expect(await textOf(held)).toContain('"isError":true')
})

test("an old client's cancellation never stops the Call of a 2026-07-28 client with that id", async () => {
  const { gateway, server } = await gatewayWithServer()
  const held = gateway.post(
    request(1, 'tools/call', JSON.stringify({ name: 'mcp_hold', _meta: MODERN_META })),
    { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'mcp_hold' },
  )
  await server.waitForCall()
  await gateway.post(cancellation(1))
  server.release()
  expect(await textOf(held)).toContain('released')
})

test('an argument beyond 2^53 is mirrored into its header with the same digits', async () => {
  const properties = { account: { type: 'integer', 'x-mcp-header': 'Account' } }
  const tools = [tool('pay', { inputSchema: { type: 'object', properties } })]
  const { gateway, server } = await gatewayWithServer({ revision: '2026-07-28', tools })
  await gateway.post(request(1, 'tools/call', `{"name":"mcp_pay","arguments":{"account":${LONG}}}`))
  const sent = server.requests.find(({ message }) => message?.method === 'tools/call')
  expect(sent.headers['mcp-param-account']).toBe(LONG)
})
