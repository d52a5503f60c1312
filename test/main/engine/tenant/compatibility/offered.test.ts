import { Ajv2020 } from 'ajv/dist/2020.js'
import { describe, expect, test } from 'vitest'
import {
  nativeDefinition,
  offeredDefinition,
} from '../../../../../src/main/engine/tenant/compatibility/offered.ts'
import { readTraits } from '../../../../../src/main/engine/tenant/compatibility/traits.ts'
import { judgeOne, under, withArgument, withInput, withOutput } from './support.ts'

async function offer(definition, era = 'legacy', contract = 'extended') {
  const tool = await judgeOne(definition, { contract })
  const text = offeredDefinition(tool.json, under(tool, contract), era)
  return { text, ...JSON.parse(text), wraps: readTraits(tool.json, tool).wrapsStructuredContent }
}

test('the name is left out, and everything else is kept', async () => {
  const kept = { title: 'T', inputSchema: { type: 'object' }, _meta: { a: 1 }, future: [1] }
  const { text } = await offer({ name: 't', ...kept })
  expect(JSON.parse(text)).toEqual(kept)
})

test.for([
  ['required', 'legacy', 'extended', { taskSupport: 'optional' }],
  ['optional', 'legacy', 'extended', { taskSupport: 'optional' }],
  ['forbidden', 'legacy', 'extended', undefined],
  ['required', 'modern', 'extended', undefined],
  ['optional', 'legacy', 'strict', undefined],
])('task support %s, for a %s client under %s, is %j', async ([taskSupport, era, contract, is]) => {
  const offered = await offer({ ...withInput({}), execution: { taskSupport } }, era, contract)
  expect(offered.execution).toEqual(is)
})

const APP = { ui: { resourceUri: 'ui://a' }, 'ui/resourceUri': 'ui://a' }

test('the combined endpoint names no App, and keeps the rest of _meta', async () => {
  expect((await offer({ ...withInput({}), _meta: { ...APP, a: 1 } }))._meta).toEqual({ a: 1 })
  expect(await offer({ ...withInput({}), _meta: APP })).not.toHaveProperty('_meta')
})

test('integers beyond 2^53 keep their digits', async () => {
  const { text } = await offer(withArgument({ const: JSON.rawJSON('9007199254740993') }))
  expect(text).toContain('"const":9007199254740993')
})

test('x-mcp-header is mirrored and left out, but an argument of that name stays', async () => {
  const definition = withArgument({
    properties: { 'x-mcp-header': { type: 'string', 'x-mcp-header': 'Region' } },
  })
  const tool = await judgeOne(definition)
  expect(readTraits(tool.json, tool).headerParameters).toEqual([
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

describe('at a Source endpoint', () => {
  async function native(definition, clientEra, serverEra, contract = 'extended') {
    const tool = await judgeOne(definition, { contract })
    return nativeDefinition(tool.json, under(tool, contract), { clientEra, serverEra })
  }

  test.for(['legacy', 'modern'])('a %s client gets the very text of a sound Tool', async (era) => {
    const json = `{"title":"\\u00e9","name":"t","inputSchema":{"type":"object","anyOf":[{"maximum":1.10}]},"outputSchema":{"$id":"urn:x","type":"object","properties":{"a":{"$ref":"#/$defs/A"}},"$defs":{"A":{}}},"_meta":${JSON.stringify(APP)}}`
    expect(await native({ json }, era, era)).toBe(json)
  })

  test.for([
    ['modern', 'modern', true],
    ['modern', 'legacy', false],
    ['legacy', 'modern', false],
    ['legacy', 'legacy', false],
  ])('a %s client of a %s server sees x-mcp-header: %s', async ([client, server, sees]) => {
    const definition = withArgument({ type: 'string', 'x-mcp-header': 'Region' })
    expect((await native(definition, client, server)).includes('x-mcp-header')).toBe(sees)
  })

  test('only a legacy client gets a list wrapped, and execution', async () => {
    const definition = { ...withOutput({ type: 'array' }), execution: { taskSupport: 'required' } }
    expect(JSON.parse(await native(definition, 'modern', 'legacy'))).toEqual(
      withOutput({ type: 'array' }),
    )
    expect(JSON.parse(await native(definition, 'legacy', 'modern'))).toEqual({
      ...definition,
      outputSchema: {
        type: 'object',
        properties: { result: { type: 'array' } },
        required: ['result'],
      },
    })
  })

  test('a strict Source offers what the combined endpoint does, under the native name', async () => {
    const definition = {
      ...withArgument({ type: 'string', 'x-mcp-header': 'Region' }),
      execution: { taskSupport: 'optional' },
      _meta: APP,
    }
    for (const era of ['legacy', 'modern']) {
      expect(JSON.parse(await native(definition, era, 'modern', 'strict'))).toEqual(
        withArgument({ type: 'string' }),
      )
    }
  })
})

test.for([
  [{ inputSchema: null }, '/inputSchema'],
  [{ inputSchema: {} }, '/inputSchema'],
  [{ inputSchema: [] }, '/inputSchema'],
  [withInput({ required: null }), '/inputSchema/required'],
  [withInput({ required: {} }), '/inputSchema/required'],
  [withInput({ properties: [] }), '/inputSchema/properties'],
  [withInput({ properties: null, $schema: null }), '/inputSchema/properties'],
  [{ description: null, title: null, icons: null }, '/description'],
  [{ annotations: null }, '/annotations'],
  [{ annotations: [], _meta: [], execution: null }, '/annotations'],
  [{ outputSchema: null }, '/outputSchema'],
  [{ outputSchema: {} }, '/outputSchema'],
])('%j is read as absent under extended, at both endpoints', async ([fields, pointer]) => {
  const tool = under(await judgeOne({ ...withInput({}), ...fields }))
  expect(tool).toMatchObject({ reasons: [], warnings: [{ code: 'read_as_absent', pointer }] })
  expect(offeredDefinition(tool.json, tool, 'legacy')).toBe('{"inputSchema":{"type":"object"}}')
  const eras = { clientEra: 'modern', serverEra: 'modern' }
  expect(JSON.parse(nativeDefinition(tool.json, tool, eras))).toEqual(withInput({}))
})

test('a repair reaches nested members, and leaves a null that means something', async () => {
  const meant = { default: null, const: null, 'x-other': null, examples: [{ required: null }] }
  const offered = await offer({
    ...withArgument({ ...meant, description: null, required: null, properties: [] }),
    outputSchema: { type: 'object', required: null },
    annotations: { title: null, readOnlyHint: true, other: null },
  })
  expect(JSON.parse(offered.text)).toEqual({
    inputSchema: withArgument(meant).inputSchema,
    outputSchema: { type: 'object' },
    annotations: { readOnlyHint: true, other: null },
  })
})
