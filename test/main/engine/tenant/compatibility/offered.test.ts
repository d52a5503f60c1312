import { Ajv2020 } from 'ajv/dist/2020.js'
import { expect, test } from 'vitest'
import {
  headerParameters,
  offeredDefinition,
  wrapsStructuredContent,
} from '../../../../../src/main/engine/tenant/compatibility/offered.ts'
import { judgeOne, withArgument, withInput, withOutput } from './support.ts'

async function offer(definition, era = 'legacy') {
  const tool = await judgeOne(definition)
  const text = offeredDefinition(tool.json, tool, era)
  return { text, ...JSON.parse(text), wraps: wrapsStructuredContent(tool.json, tool) }
}

test('the name and task support are left out, and everything else is kept', async () => {
  const kept = { title: 'T', inputSchema: { type: 'object' }, _meta: { a: 1 }, future: [1] }
  const { text } = await offer({ name: 't', execution: { taskSupport: 'optional' }, ...kept })
  expect(JSON.parse(text)).toEqual(kept)
})

test('integers beyond 2^53 keep their digits', async () => {
  const { text } = await offer(withArgument({ const: JSON.rawJSON('9007199254740993') }))
  expect(text).toContain('"const":9007199254740993')
})

test('x-mcp-header is mirrored and left out, but an argument of that name stays', async () => {
  const definition = withArgument({
    properties: { 'x-mcp-header': { type: 'string', 'x-mcp-header': 'Region' } },
  })
  expect(headerParameters(JSON.stringify(definition))).toEqual([
    { header: 'Region', path: ['a', 'x-mcp-header'] },
  ])
  expect((await offer(definition)).inputSchema.properties.a).toEqual({
    properties: { 'x-mcp-header': { type: 'string' } },
  })
})

test('true and false as arguments are written as equal objects', async () => {
  const { inputSchema } = await offer(withInput({ properties: { a: true, b: false } }))
  expect(inputSchema.properties).toEqual({ a: {}, b: { not: {} } })
})

test('a broken output schema is left out, and nothing is wrapped for it', async () => {
  const offered = await offer(withOutput({ type: 'list' }))
  expect(offered).not.toHaveProperty('outputSchema')
  expect(offered.wraps).toBe(false)
})

test('an output schema for a list is wrapped for the legacy era only', async () => {
  const tree = { type: 'array', items: { $ref: '#' } }
  expect((await offer(withOutput(tree), 'modern')).outputSchema).toEqual(tree)
  expect(await offer(withOutput(tree))).toMatchObject({
    wraps: true,
    outputSchema: {
      type: 'object',
      properties: { result: { type: 'array', items: { $ref: '#/properties/result' } } },
      required: ['result'],
    },
  })
})

test('an output schema loses its identifiers, which clients cache by, and means the same', async () => {
  const { text, outputSchema } = await offer(
    withOutput({
      $id: 'urn:result',
      type: 'object',
      properties: { id: { $ref: 'urn:count' }, next: { $ref: 'urn:result' }, no: { enum: [] } },
      $defs: { 'a count': { $id: 'urn:count', type: 'integer' } },
    }),
  )
  const accepts = new Ajv2020().compile(outputSchema)
  expect(text).not.toContain('urn:')
  expect([{ next: { id: 1 } }, { next: { id: 'x' } }, { no: 1 }].map((v) => accepts(v))).toEqual([
    true,
    false,
    false,
  ])
})

test('an output schema whose references chain too deeply for clients is left out', async () => {
  const $defs = Object.fromEntries(
    Array.from({ length: 2000 }, (_, at) => [
      at,
      { items: { $ref: `#/$defs/${(at + 1) % 2000}` } },
    ]),
  )
  expect(await offer(withOutput({ $ref: '#/$defs/0', $defs }))).not.toHaveProperty('outputSchema')
})
