import { expect, test } from 'vitest'
import { obstacleTo } from '../../../../../src/shared/tool-states.ts'
import { DRAFT_07, judge, judgeOne, withArgument, withInput, withOutput } from './support.ts'

const header = (type, name = 'Region') => ({ type, 'x-mcp-header': name })
const STRICT = { contract: 'strict' }
const A = '/inputSchema/properties/a'

const INCOMPATIBLE = {
  invalid_input_schema: [
    ['no input schema', { name: 't' }, '/inputSchema'],
    ['an array as the schema', { name: 't', inputSchema: [] }, '/inputSchema'],
    ['only $schema', { name: 't', inputSchema: { $schema: DRAFT_07 } }, '/inputSchema/type'],
    ['a root of another type', withInput({ type: ['object', 'null'] }), '/inputSchema/type'],
    ['another dialect', withInput({ $schema: 'urn:draft-03' }), '/inputSchema/$schema'],
    ['an unknown type', withArgument({ type: 'int' }), `${A}/type`],
    ['required as a flag', withArgument({ required: true }), `${A}/required`],
    ['a draft-07 tuple in 2020-12', withArgument({ items: [{}] }), `${A}/items`],
    ['an external $ref', withArgument({ $ref: 'other.json#/a' }), `${A}/$ref`],
    ['a $ref to nothing', withArgument({ $ref: '#/$defs/gone' }), `${A}/$ref`],
    ['a $ref to an inherited key', withArgument({ $ref: '#/__proto__' }), `${A}/$ref`],
    ['a $ref to what is no schema', withArgument({ $ref: '#/properties' }), `${A}/$ref`],
    ['a $ref to itself', withArgument({ $ref: '#/properties/a' }), `${A}/$ref`],
    [
      'a fault behind a $ref',
      withInput({ properties: { a: { $ref: '#/x/a~1b' } }, x: { 'a/b': { type: 1 } } }),
      '/inputSchema/x/a~1b/type',
    ],
  ],
  unsupported_input_schema: [
    ...['anyOf', 'oneOf', 'allOf', 'enum'].map((keyword) => [
      `${keyword} at the root`,
      withInput({ [keyword]: [{}] }),
      `/inputSchema/${keyword}`,
    ]),
    ['not at the root', withInput({ not: {} }), '/inputSchema/not'],
    ...['a b', '', '$top', 'a\n', 'a'.repeat(65)].map((name) => [
      `the argument name ${JSON.stringify(name)}`,
      withInput({ properties: { [name]: {} } }),
      `/inputSchema/properties/${name}`,
    ]),
  ],
  reserved_argument_name: ['__proto__', '_meta', '__toolwatch_id'].map((name) => [
    name,
    withInput({ properties: { [name]: {} } }),
    `/inputSchema/properties/${name}`,
  ]),
  invalid_header_declaration: [
    ['a header on a number', withArgument(header('number')), `${A}/x-mcp-header`],
    ['an empty header name', withArgument(header('string', '')), `${A}/x-mcp-header`],
    ['a line break in a header name', withArgument(header('string', 'A\n')), `${A}/x-mcp-header`],
    ['a header under items', withArgument({ items: header('string') }), `${A}/items/x-mcp-header`],
    [
      'one header twice',
      withInput({ properties: { b: header('string', 'REGION'), a: header('string') } }),
      `${A}/x-mcp-header`,
    ],
  ],
  requires_tasks: [
    [
      'required task support',
      { ...withInput({}), execution: { taskSupport: 'required' } },
      '/execution/taskSupport',
    ],
  ],
  invalid_definition: [
    ['null as an entry', null, ''],
    ['no name', { inputSchema: { type: 'object' } }, '/name'],
    ['half a character in the name', { ...withInput({}), name: '\ud800' }, '/name'],
    ['a null description', { ...withInput({}), description: null }, '/description'],
    ['an icon without src', { ...withInput({}), icons: [{}] }, '/icons/0/src'],
    [
      'a hint in quotes',
      { ...withInput({}), annotations: { readOnlyHint: 'true' } },
      '/annotations/readOnlyHint',
    ],
    ['endless nesting', { json: `{"name":"t","_meta":${'['.repeat(1e5)}${']'.repeat(1e5)}}` }, ''],
  ],
}

for (const [code, cases] of Object.entries(INCOMPATIBLE)) {
  test.each(cases)(`%s is ${code}, and hides no other Tool`, async (_, definition, pointer) => {
    const [bad, good] = await judge([definition, { ...withInput({}), name: 'good' }], STRICT)
    expect(bad.reasons).toMatchObject([{ code, pointer, message: expect.stringMatching(/\.$/) }])
    expect(obstacleTo(bad, true)).toBe(bad.reasons[0])
    expect(good).toMatchObject({ name: 'good', reasons: [], warnings: [] })
  })
}

test('extended lifts requires_tasks and the empty members, and strict says that it would', async () => {
  const all = Object.values(INCOMPATIBLE).flat()
  const lifted = []
  const withheld = []
  for (const [label, definition] of all) {
    const [strict, extended] = [await judgeOne(definition, STRICT), await judgeOne(definition)]
    if (extended.reasons.length === 0) lifted.push(label)
    expect([undefined, strict.reasons[0].pointer]).toContain(extended.reasons[0]?.pointer)
    const isWithheld = obstacleTo(extended, true) !== undefined
    if (isWithheld) withheld.push(label)
    expect(strict.reasons[0].unless).toBe(isWithheld ? undefined : 'extended_contract')
  }
  expect(lifted).toEqual(['an array as the schema', 'required task support', 'a null description'])
  expect(withheld).toEqual([
    'no input schema',
    'only $schema',
    'a root of another type',
    ...INCOMPATIBLE.invalid_header_declaration.map(([label]) => label),
    'null as an entry',
    'no name',
    'half a character in the name',
    'an icon without src',
    'a hint in quotes',
    'endless nesting',
  ])
})

test.each([
  ['a schema that refers to itself', withArgument({ items: { $ref: '#/properties/a' } })],
  ['a $ref through an index', withArgument({ anyOf: [{}, { $ref: '#/properties/a/anyOf/0' }] })],
  ['a $ref to an anchor', withInput({ $defs: { x: { $anchor: 'x' }, y: { $ref: '#x' } } })],
  [
    'a $ref to an embedded $id',
    withInput({ $defs: { x: { $id: 'urn:x' }, y: { $ref: 'urn:x' } } }),
  ],
  ['an escaped $ref', withInput({ $defs: { 'a b': {}, y: { $ref: '#/$defs/a%20b' } } })],
  ['a tuple in draft-07', withInput({ $schema: DRAFT_07, properties: { a: { items: [{}] } } })],
  ['arguments named like keywords', withInput({ properties: { type: {}, not: {}, enum: {} } })],
  ['nested keys such as $and', withArgument({ properties: { $and: {}, $ref: {}, _meta: {} } })],
  ['keywords inside data', withArgument({ default: { $ref: 'x', 'x-mcp-header': 1 } })],
  ['an argument name of 64 characters', withInput({ properties: { ['a'.repeat(64)]: {} } })],
  ['a pattern in another language’s syntax', withArgument({ pattern: '(?P<x>a+)+$' })],
  ['a nested header', withArgument({ properties: { b: header('integer') } })],
  ['optional task support', { ...withInput({}), execution: { taskSupport: 'optional' } }],
  ['a bound beyond 2^53', withArgument({ maximum: JSON.rawJSON('18446744073709551615') })],
])('%s is compatible', async (_, definition) => {
  expect(await judgeOne(definition)).toMatchObject({ reasons: [], warnings: [] })
})

test('a header needs 2026-07-28 over HTTP, and means nothing over stdio', async () => {
  const old = { protocolVersion: '2025-11-25' }
  expect((await judgeOne(withArgument(header('string')), old)).reasons).toMatchObject([
    { code: 'header_needs_newer_revision', pointer: `${A}/x-mcp-header` },
  ])
  const overStdio = await judgeOne(withArgument(header('number')), { ...old, transport: 'stdio' })
  expect(overStdio.reasons).toEqual([])
})

test.each([[5], [{ type: 'int' }], [{ $ref: '#/gone' }], [{ pattern: '(?P<x>a)' }]])(
  'the output schema %j is a warning',
  async (schema) => {
    expect(await judgeOne(withOutput(schema))).toMatchObject({
      reasons: [],
      warnings: [{ code: 'invalid_output_schema' }],
    })
  },
)

test('identical duplicates collapse, whatever the order of their keys', async () => {
  const { name, inputSchema } = withInput({})
  const tools = await judge([withInput({}), withInput({}), { inputSchema, name }])
  expect(tools).toMatchObject([{ name: 't', reasons: [] }])
})

test('differing duplicates leave one incompatible entry, the same in any order', async () => {
  const [a, b, c] = ['a', 'b', 'c'].map((description) => ({ ...withInput({}), description }))
  const tools = await judge([a, b, a, c])
  expect(tools).toMatchObject([{ reasons: [{ code: 'duplicate_name', pointer: '/name' }] }])
  expect(await judge([c, b, a])).toEqual(tools)
})

test('entries without a name stay visible under names that do not depend on order', async () => {
  const names = async (entries) => (await judge(entries)).map(({ name }) => name)
  const [first, second] = await names([1, { name: 5 }])
  expect(await names([{ name: 5 }, 1])).toEqual([second, first])
})
