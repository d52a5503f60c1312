import { Ajv2020 } from 'ajv/dist/2020.js'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { diffCatalogs } from '../../../../../src/main/engine/insight/changes/diff/index.ts'
import { revealed } from '../../../../../src/shared/invisible.ts'
import { schemas } from '../../tenant/compatibility/support.ts'

const tool = (name, definition, compatible = true) => ({
  name,
  json: JSON.stringify({ name, ...definition }),
  compatible,
})

async function changeOf(before, after) {
  const { tools } = await diffCatalogs({ tool: [tool('t', before)] }, { tool: [tool('t', after)] })
  return tools[0]
}

const input = (schema) => ({ inputSchema: { type: 'object', ...schema } })
const argument = (a, rest) => input({ properties: { a }, ...rest })
const output = (outputSchema) => ({ ...input({}), outputSchema })
const object = (properties, ...required) => ({ type: 'object', properties, required })
const [string, number, integer] = ['string', 'number', 'integer'].map((type) => ({ type }))
const big = (digits) => ({ const: JSON.rawJSON(digits) })

test.each([
  [object({}), object({ b: {} }, 'b'), '"a.b" is new and required'],
  [object({ b: {} }), object({ b: {} }, 'b'), '"a.b" is now required'],
  [object({ b: {} }), { ...object({}), additionalProperties: false }, '"a.b" was removed'],
  [number, { ...number, multipleOf: 5 }, 'new or changed "multipleOf"'],
  [string, { ...string, not: { const: 'a' } }, 'new or changed "not"'],
  [string, number, 'no longer accepts any string; it takes number'],
  [number, integer, 'no longer accepts any number; it takes integer'],
  [{ type: ['string', 'null'] }, string, 'no longer accepts any null'],
  [{ anyOf: [string, number] }, string, 'no longer accepts any number'],
  [{ enum: ['x', 'y'] }, { enum: ['x', 'z'] }, 'no longer accepts "y"'],
  [string, { ...string, enum: ['x'] }, 'it takes "x"'],
  [big('9007199254740993'), big('9007199254740992'), 'no longer accepts 9007199254740993'],
  [{ type: 'array', items: number }, { type: 'array', items: string }, '"a[]" no longer'],
  [{ additionalProperties: number }, { additionalProperties: string }, '"a.*" no longer'],
  [object({}), { ...object({}), additionalProperties: string }, '"a.*" no longer'],
  [{ ...integer, maximum: 100 }, { ...integer, maximum: 50 }, 'tighter limit: maximum 50'],
  [string, { ...string, pattern: '^x' }, 'must now match "^x"'],
])('an argument that goes from %j to %j is breaking', async (before, after, sentence) => {
  expect(await changeOf(argument(before), argument(after))).toMatchObject({
    kind: 'changed',
    breaking: true,
    changes: [{ breaking: true, message: expect.stringContaining(sentence) }],
  })
})

test.each([
  [object({}), object({ b: string })],
  [object({ b: {} }, 'b'), object({ b: {} })],
  [object({ b: {} }), object({})],
  [object({ b: {} }), { ...object({ b: {} }), additionalProperties: false }],
  [integer, number],
  [{ enum: ['x'] }, { enum: ['y', 'x'] }],
  [{ enum: ['x'] }, string],
  [{ enum: ['x', 'y'] }, { oneOf: [{ const: 'y' }, { const: 'x' }] }],
  [{ type: ['string', 'null'] }, { anyOf: [string, { type: 'null' }] }],
  [{ type: 'boolean' }, { enum: [true, false] }],
  [integer, { ...integer, minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER }],
  [
    { ...integer, exclusiveMinimum: 0 },
    { ...integer, minimum: 1 },
  ],
  [
    { anyOf: [object({ x: {} }, 'x'), object({ y: {} }, 'y')] },
    { anyOf: [object({ y: {} }, 'y'), object({ x: {} }, 'x')] },
  ],
  [string, { ...string, description: 'More words' }],
])('an argument that goes from %j to %j is not breaking', async (before, after) => {
  expect(await changeOf(argument(before), argument(after))).toMatchObject({ breaking: false })
})

test('references are followed, through recursion too', async () => {
  const tree = (leaf) =>
    argument({ $ref: '#/$defs/n' }, { $defs: { n: object({ leaf, next: { $ref: '#/$defs/n' } }) } })
  expect((await changeOf(tree(number), tree(integer))).changes).toMatchObject([
    { breaking: true, message: expect.stringContaining('"a.leaf"') },
    { breaking: true, message: expect.stringContaining('"a.next.leaf"') },
  ])
  const moved = argument({ $ref: '#/$defs/s' }, { $defs: { s: string } })
  expect(await changeOf(argument(string), moved)).toMatchObject({ breaking: false })
})

test('unions that multiply beyond reason count as breaking, and take no time', async () => {
  const vast = (title) =>
    argument({ title, allOf: Array.from({ length: 60 }, () => ({ anyOf: [{}, {}] })) })
  expect((await changeOf(vast('a'), vast('b'))).changes).toMatchObject([
    { breaking: true, message: expect.stringContaining('too intricate') },
  ])
})

test('removing a Tool or making it incompatible is breaking, and comes first', async () => {
  const diff = await diffCatalogs(
    {
      tool: [
        tool('same', {}),
        tool('text', { description: 'a' }),
        tool('union', input({})),
        tool('zap', {}),
      ],
    },
    {
      tool: [
        tool('same', {}),
        tool('text', { description: 'b' }),
        tool('union', input({ anyOf: [{}] }), false),
        tool('new', {}),
      ],
    },
  )
  expect(diff).toMatchObject({ added: 1, removed: 1, changed: 2, breaking: 2 })
  expect(diff.tools.map((each) => [each.native_tool_name, each.kind, each.breaking])).toEqual([
    ['union', 'changed', true],
    ['zap', 'removed', true],
    ['new', 'added', false],
    ['text', 'changed', false],
  ])
})

const closed = (properties) => ({ ...object(properties, 'a'), additionalProperties: false })

test.each([
  [object({ a: string }), undefined, 'The output schema was removed.'],
  [object({ a: string }), object({ a: { pattern: '(' } }), 'The output schema is no longer valid.'],
  [object({ a: string }, 'a'), object({}), 'Output member "a" was required, and is gone.'],
  [object({ a: string }, 'a'), object({ a: string }), 'Output member "a" may now be missing.'],
  [
    object({ a: integer }),
    object({ a: number }),
    'Output member "a" may now be any number; it was integer.',
  ],
  [
    object({ a: { enum: ['x'] } }),
    object({ a: { enum: ['x', 'y'] } }),
    'Output member "a" may now be "y".',
  ],
  [
    object({ a: { ...number, maximum: 5 } }),
    object({ a: number }),
    'Output member "a" no longer promises maximum 5.',
  ],
  [
    object({ a: { type: 'object', additionalProperties: { enum: ['x'] } } }),
    object({ a: { type: 'object', additionalProperties: true } }),
    expect.stringMatching(/^Output member "a\.\*" may now be any /),
  ],
  [undefined, object({ a: string }, 'a'), undefined],
  [object({ a: { pattern: '(' } }), undefined, undefined],
  [closed({ a: string }), closed({ a: string, b: string }), undefined],
  [closed({ a: string, b: string }), closed({ a: string }), undefined],
  [object({ a: number }), object({ a: integer }, 'a'), undefined],
])('an output of %j that becomes %j breaks with: %s', async (before, after, message) => {
  expect((await changeOf(output(before), output(after))).changes).toEqual([
    { breaking: message !== undefined, message: message ?? 'The output schema changed.' },
  ])
})

test('a prompt breaks by going or by a newly required argument, and instructions never do', async () => {
  const prompt = (name, ...declared) => tool(name, { arguments: declared })
  const [needed, optional] = [{ name: 'a', required: true }, { name: 'a' }]
  const diff = await diffCatalogs(
    {
      tool: [],
      instructions: [{ name: 'instructions', json: '"Hello"' }],
      prompt: [prompt('gone'), prompt('new'), prompt('now', optional), prompt('eased', needed)],
      template: [tool('x://{id}', {})],
    },
    {
      tool: [],
      instructions: [],
      prompt: [prompt('new', needed), prompt('now', needed), prompt('eased', optional)],
      template: [],
    },
  )
  expect(
    diff.items.map(({ name, breaking, changes }) => [name, breaking, changes[0].message]),
  ).toEqual([
    ['gone', true, 'The prompt was removed.'],
    ['new', true, 'Argument "a" is new and required.'],
    ['now', true, 'Argument "a" is now required.'],
    ['x://{id}', true, 'The template was removed.'],
    ['instructions', false, 'The instructions were removed.'],
    ['eased', false, 'Now optional: "a".'],
  ])
})

test('a new argument does not hide that another is described differently', async () => {
  const catalog = (description, ...more) => ({
    tool: [tool('t', input({ properties: { a: { description }, ...(more[0] && { b: {} }) } }))],
    prompt: [tool('p', { arguments: [{ name: 'a', description }, ...more] })],
  })
  const diff = await diffCatalogs(catalog('An id'), catalog('Your keys', { name: 'b' }))
  const changes = [
    { breaking: false, message: 'New and optional: "b".' },
    { breaking: false, message: 'Described differently: "a".' },
  ]
  expect(diff).toMatchObject({ tools: [{ changes }], items: [{ changes }] })
})

test('the order of keys is no change', async () => {
  expect(
    await changeOf({ title: 'a', description: 'b' }, { description: 'b', title: 'a' }),
  ).toBeUndefined()
})

test.each([
  ['zero\u200bwidth', 'zero‹U+200B›width'],
  ['\u202eflipped', '‹U+202E›flipped'],
  ['tag\u{e0041}', 'tag‹U+E0041›'],
  ['escape\u001b', 'escape‹U+001B›'],
  ['café ❤️ 👩‍💻 C:\\bin\n', 'café ❤️ 👩‍💻 C:\\bin\n'],
])('%j is shown as %j, and flagged if that differs', async (description, shown) => {
  expect(revealed(description)).toBe(shown)
  expect(await changeOf({}, { description })).toMatchObject({
    invisible_characters: shown !== description,
  })
})

test('a change that makes a validator refuse a value is never called harmless', async () => {
  const ajv = new Ajv2020({ strict: false })
  const values = [null, true, 0, 1, 1.5, 7, '', 'x', 'long', [], [1], ['x'], [1, 2]]
  const leaf = fc.constantFrom(
    string,
    number,
    integer,
    {},
    { type: ['string', 'null'] },
    { enum: ['x', 1] },
    { const: 'x' },
    { ...integer, maximum: 5 },
    { ...number, exclusiveMinimum: 0 },
    { ...string, minLength: 1 },
    { type: 'array', items: number },
    { type: 'array', maxItems: 1 },
  )
  const schema = fc.oneof(
    leaf,
    fc.tuple(leaf, leaf).map((anyOf) => ({ anyOf })),
  )
  await fc.assert(
    fc.asyncProperty(schema, schema, async (before, after) => {
      const refuses = values.some(
        (value) => ajv.validate(before, value) && !ajv.validate(after, value),
      )
      const change = await changeOf(argument(before), argument(after))
      expect(refuses && !change.breaking).toBe(false)
      const mirrored = await changeOf(output(object({ a: after })), output(object({ a: before })))
      expect(refuses && !mirrored.breaking).toBe(false)
    }),
    { seed: 3, numRuns: 300 },
  )
})

test('any two schemas can be compared, and none breaks itself', async () => {
  const schema = schemas({ references: true })
  await fc.assert(
    fc.asyncProperty(schema, schema, async (one, other) => {
      await changeOf(input(one), input(other))
      const reworded = await changeOf(argument(one), argument(one, { description: 'New' }))
      expect(reworded.breaking).toBe(false)
    }),
    { seed: 5, numRuns: 500 },
  )
})
