import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { expect, test } from 'vitest'
import { addServer, gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

const plain = (name, fields) =>
  tool(name, { inputSchema: { type: 'object', properties: {} }, ...fields })
const tokensOf = ({ name, description, inputSchema }) =>
  countTokens(JSON.stringify({ name, description, input_schema: inputSchema }), {
    disallowedSpecial: new Set(),
  })

test('a Tool costs what the model is sent, counted anew when it changes', async () => {
  const first = plain('a', { description: 'Ends with <|endoftext|>', _meta: { unsent: 'x y z' } })
  const { engine, server } = await gatewayWithServer({ tools: [first, { name: 'broken' }] })
  const { source_id } = server.source
  const tools = ['broken', 'a', 'gone'].map((native_tool_name) => ({ source_id, native_tool_name }))
  expect(await engine.invoke('fit.tokens', { tools })).toEqual({ tokens: [0, tokensOf(first), 0] })

  const second = plain('a', { description: 'word '.repeat(200) })
  server.setTools([second])
  await engine.invoke('sources.check', { source: 'Up' })
  expect(await engine.invoke('fit.tool', { source: 'Up', native_tool_name: 'a' })).toMatchObject({
    model_tool_name: 'mcp_a',
    tokens: tokensOf(second),
    findings: [{ code: 'open_object', verdict: 'adapted' }],
  })
})

test('an Agent’s report covers what it is offered, against its client’s limits', async () => {
  const many = Array.from({ length: 81 }, (_, at) => plain(`t${at}`))
  const list = tool('l', { description: '', inputSchema: { type: 'object' } })
  const { engine, gateway } = await gatewayWithServer({ tools: [...many, list] })
  await addServer(engine, 'Unassigned')
  await engine.invoke('agents.update', { agent: 'Bot', client: 'cursor' })
  await engine.invoke('agents.switchTool', { agent: 'Bot', tool: 'mcp_t0', on: false })

  const report = await engine.invoke('fit.report', { agent: 'Bot' })
  const tokens = [...many.slice(1), list].reduce((sum, each) => sum + tokensOf(each), 0)
  expect(report).toMatchObject({
    estimate: true,
    tokens,
    sources: [{ source_name: 'Up', tool_count: 81, tokens }],
  })
  expect(report.limits.filter(({ ok }) => !ok)).toMatchObject([{ of: 'Cursor', value: 81 }])
  expect(report.providers).toContainEqual({ provider: 'openai_strict', refused: 1, adapted: 80 })
  expect(report.tools.map(({ findings }) => findings.length)).toEqual([0, 0, 0, 0, 0, 1])

  await engine.invoke('agents.update', { agent: 'Bot', search_mode: true })
  const searching = await engine.invoke('fit.report', { agent: 'Bot' })
  const [find, call] = (await gateway.request('tools/list')).result.tools
  expect(searching.listed).toEqual({ tool_count: 2, tokens: tokensOf(find) + tokensOf(call) })
  expect(searching.limits.filter(({ ok }) => !ok)).toEqual([])
})
