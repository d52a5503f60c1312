import { expect, test } from 'vitest'
import { classify } from '../../../../../src/main/engine/live/calls/classify.ts'
import { gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

const EXTENDED = { contract: 'extended' }
const text = (value) => ({ type: 'text', text: value })
const structured = (structuredContent) => ({ content: [text('x')], structuredContent })

/** `run` has the server return that result, and gives the Agent's answer with the Call's record. */
async function withSchema(outputSchema, settings = {}, serverOptions = {}) {
  const tools = [tool('raw', { outputSchema }), tool('echo')]
  const world = await gatewayWithServer({ tools, ...serverOptions }, settings)
  async function run(result) {
    const answer = (await world.gateway.call('mcp_raw', { result })).result
    return { answer, ...(await world.lastCall()) }
  }
  return { ...world, run }
}

const ORDER = {
  type: 'object',
  properties: {
    id: { type: 'integer' },
    note: { type: 'string', nullable: true, format: 'email' },
    'a/b c': { type: 'array', items: { $ref: '#/$defs/line' } },
  },
  required: ['id'],
  additionalProperties: false,
  $defs: { line: { type: 'object', properties: { sku: { pattern: '^[A-Z]+$' } } } },
}

test.for(['strict', 'extended'])(
  'under %s, a result that breaks its output schema is passed on, with a pointer, and pauses nothing',
  async (contract) => {
    const { run } = await withSchema(ORDER, { contract })
    for (const [result, said] of [
      [structured({ id: 'seven' }), '/structuredContent/id: The type "string"'],
      [structured({}), '/structuredContent: It does not have required property "id"'],
      [structured({ id: 1, more: 1 }), '/structuredContent/more: It is not allowed'],
      [structured({ id: 1, 'a/b c': [{}, { sku: 'x' }] }), '/structuredContent/a~1b c/1/sku: '],
      [{ content: [text('x')] }, '/structuredContent: It is missing'],
    ]) {
      expect(await run(result)).toEqual(
        expect.objectContaining({
          answer: result,
          outcome: 'unsupported',
          reason: 'invalid_result',
          error: expect.stringContaining(`the Tool's output schema at ${said}`),
        }),
      )
    }
    for (const note of [null, 'no address']) {
      expect(await run(structured({ id: 1, note }))).toMatchObject({ outcome: 'succeeded' })
    }
    expect(await run({ ...structured({}), isError: true })).toMatchObject({ reason: 'tool_error' })
  },
)

test('a result that breaks MCP’s schema is passed on, with a pointer', async () => {
  const { run } = await withSchema(undefined, EXTENDED)
  const only = (block) => ({ content: [text('x'), block] })
  for (const [result, pointer] of [
    [{ content: [], isError: 'yes' }, '/isError'],
    [only('x'), '/content/1'],
    [only({ text: 'x' }), '/content/1/type'],
    [{ ...only({ type: 'text', text: null }), isError: true }, '/content/1/text'],
    [only({ type: 'image', data: 'AA==' }), '/content/1/mimeType'],
    [only({ type: 'audio', data: 'data:a/b;base64,AA==', mimeType: 'a/b' }), '/content/1/data'],
    [only({ type: 'resource', resource: { uri: 'a:b' } }), '/content/1/resource/text'],
    [only({ type: 'resource_link', uri: 'a:b' }), '/content/1/name'],
    [only({ ...text('x'), annotations: { priority: 2 } }), '/content/1/annotations/priority'],
  ]) {
    const { answer, reason, error } = await run(result)
    expect([answer, reason]).toEqual([result, 'invalid_result'])
    expect(error).toContain(`MCP's schema at ${pointer}:`)
  }
})

test('strict passes on no image, however broken the rest of the result is', async () => {
  const { run } = await withSchema(undefined)
  const { reason, answer } = await run({ content: [5, { type: 'image' }] })
  expect([reason, answer.isError]).toEqual(['unsupported_content', true])
})

test('extended reads null in a result as absent and keeps every digit; strict says that it would', async () => {
  const { engine, gateway, run, lastCall } = await withSchema(undefined, EXTENDED)
  const block = '{"type":"text","text":"x","annotations":null}'
  const json = `{"content":[${block}],"structuredContent":null,"_meta":{"id":9007199254740993}}`
  const params = { name: 'mcp_raw', arguments: { json } }
  const response = await gateway.post({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })
  expect(await response.text()).toContain(
    '{"content":[{"type":"text","text":"x"}],"_meta":{"id":9007199254740993}}',
  )
  expect(await lastCall()).toMatchObject({ outcome: 'succeeded' })

  await engine.invoke('sources.update', { source: 'Up', contract: 'strict' })
  expect(await run(structured(null))).toMatchObject({
    reason: 'invalid_result',
    error: expect.stringContaining('The extended contract would accept it'),
  })
})

test('null is a value where the output schema allows it', async () => {
  const { run } = await withSchema({ type: ['array', 'null'] }, EXTENDED, {
    revision: '2026-07-28',
  })
  expect(await run(structured(null))).toMatchObject({
    outcome: 'succeeded',
    answer: { structuredContent: { result: null } },
  })
  expect(await run(structured(5))).toMatchObject({ reason: 'invalid_result' })
})

const doubling = Object.fromEntries(
  Array.from({ length: 40 }, (_, at) => {
    const next = at === 39 ? {} : { $ref: `#/$defs/${at + 1}` }
    return [at, { allOf: [next, next] }]
  }),
)

test.for([
  ['a pattern', { properties: { a: { pattern: '^(a+)+$' } } }],
  ['references', { $ref: '#/$defs/0', $defs: doubling }],
])('%s that would take years holds up no other Call, and accuses nobody', async ([, schema]) => {
  const { gateway, server, run } = await withSchema({ type: 'object', ...schema })
  const hostile = structured({ a: `${'a'.repeat(60)}!` })
  const held = gateway.call('mcp_raw', { result: hostile })
  await server.waitForCall()
  expect((await gateway.call('mcp_echo')).result.content).toEqual([text('{}')])
  expect((await held).result).toEqual(hostile)
  expect(await run(hostile)).toMatchObject({ outcome: 'succeeded' })
})

const source = { kind: 'mcp', options: EXTENDED }
const noSchema = { outputSchemaJson: undefined, wrapsStructuredContent: false }

test('a Tool without an output schema is classed at once, on the text that came', () => {
  const value = structured({ a: null })
  const delivery = { kind: 'result', value, json: JSON.stringify(value) }
  expect(classify(delivery, source, noSchema).result).toBe(delivery)
})

test('a JSON-RPC error is kept whole', () => {
  const error = { code: -32042, message: 'Sign in', dataJson: '{"n":9007199254740993}' }
  expect(classify({ kind: 'rpc_error', ...error }, source, noSchema).rpcError).toEqual(error)
})
