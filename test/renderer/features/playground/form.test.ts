import { MantineProvider } from '@mantine/core'
import fc from 'fast-check'
import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import { describe, expect, test } from 'vitest'
import { typeText, variantText } from '../../../../src/renderer/components/json/shape-text.ts'
import { shapeOf } from '../../../../src/renderer/components/json/shape.ts'
import { ArgumentsForm } from '../../../../src/renderer/features/playground/form/arguments-form.tsx'
import {
  argumentsText,
  bestVariant,
  blank,
  readArguments,
  seed,
  withMember,
} from '../../../../src/renderer/features/playground/form/values.ts'
import { realCatalogs } from '../../../support/catalogs.ts'
import { PYDANTIC_UNIONS } from '../../../support/pydantic-schema.ts'

const object = (properties, required = []) => ({ type: 'object', properties, required })
const shape = (schema) => shapeOf(schema, schema)

function render(schema, value) {
  const form = createElement(ArgumentsForm, { schema, value, problems: [], onChange() {} })
  return renderToStaticMarkup(createElement(MantineProvider, { withCssVariables: false }, form))
}

test('an edit in the form keeps every other number as it was typed', () => {
  const { value } = readArguments('{"id":9007199254740993,"ratio":1.0,"__proto__":1e3}')
  expect(argumentsText(withMember(value, 'note', 'hi'))).toBe(
    '{\n  "id": 9007199254740993,\n  "ratio": 1.0,\n  "__proto__": 1e3,\n  "note": "hi"\n}',
  )
})

test('arguments start with required structure and defaults, and nothing made up', () => {
  const schema = object(
    {
      count: { type: 'integer' },
      mode: { enum: ['a', 'b'] },
      page: { type: 'integer', default: 1 },
      optional: { type: 'string', default: 'x' },
      body: object({ kind: { const: 'note' }, tags: { type: 'array' } }, ['kind', 'tags']),
    },
    ['count', 'mode', 'page', 'body'],
  )
  expect(seed(shape(schema), schema)).toEqual({ page: 1, body: { kind: 'note', tags: [] } })
})

test('references, allOf and nested unions become one shape', () => {
  const schema = {
    $defs: { 'a/b c': object({ a: { type: 'string' } }, ['a']) },
    anyOf: [
      { type: 'null' },
      { allOf: [{ $ref: '#/$defs/a~1b%20c' }, object({ b: { type: 'number' } })] },
      { oneOf: [{ const: 1 }, { type: ['boolean', 'string'] }] },
    ],
  }
  const { variants } = shape(schema)
  expect(variants.map((each) => variantText(each, schema))).toEqual([
    'enum',
    '{ a, b }',
    'boolean',
    'string',
  ])
  expect([null, { b: 1 }, true, 'x'].map((value) => bestVariant(variants, value, schema))).toEqual([
    0, 1, 2, 3,
  ])
})

test('a tagged union follows the tag in the value', () => {
  const variant = (tag) => object({ type: { const: tag }, id: { type: 'string' } }, ['type'])
  const schema = { oneOf: [variant('page'), variant('block')] }
  expect(bestVariant(shape(schema).variants, { type: 'block', id: 'x' }, schema)).toBe(1)
})

describe('a Pydantic union', () => {
  const root = PYDANTIC_UNIONS
  const { pet, maybe, litter, plain, nested, by_room } = root.properties
  const pets = [{ kind: 'cat' }, { kind: 'dog' }, { kind: 'lizard' }]
  const horses = ['black', 'white'].map((colour) => ({ kind: 'horse', colour }))

  test.for([
    ['required', pet, pets],
    ['optional', maybe, [...pets, null]],
    ['in a list', litter.items, pets],
    ['in a map', by_room.additionalProperties, pets],
    ['with no discriminator', plain, [...pets, null]],
    ['inside another', nested, [...horses, { kind: 'dog' }, null]],
  ])('%s starts each variant with its tags, and is told apart by them', ([, schema, values]) => {
    const union = shapeOf(schema, root)
    expect(union.variants.map((variant) => seed(variant, root))).toEqual(values)
    expect(blank(union, root)).toEqual(values[0])
    expect(values.map((value) => bestVariant(union.variants, value, root))).toEqual([
      ...values.keys(),
    ])
  })
})

test('a tag that only the discriminator’s mapping gives is filled in', () => {
  const $defs = { A: object({ type: { type: 'string' } }), B: object({}) }
  const mapping = { a: '#/$defs/A', b: '#/$defs/B' }
  const oneOf = Object.values(mapping).map(($ref) => ({ $ref }))
  const schema = { $defs, oneOf, discriminator: { propertyName: 'type', mapping } }
  expect(shape(schema).variants.map((each) => seed(each, schema))).toEqual([
    { type: 'a' },
    { type: 'b' },
  ])
})

test('an optional constant that is no tag is not filled in', () => {
  const variant = (name) => object({ [name]: { type: 'string' }, force: { const: true } })
  const schema = { anyOf: [variant('id'), variant('path')] }
  expect(shape(schema).variants.map((each) => seed(each, schema))).toEqual([{}, {}])
})

test.for([
  object({ next: { $ref: '#' } }, ['next']),
  object({ loop: { $ref: '#/properties/loop' } }, ['loop']),
  object({ wide: { anyOf: Array(9).fill({ $ref: '#/properties/wide' }) } }),
  object({ list: { type: 'array', items: { $ref: '#/properties/list' } } }, ['list']),
])('a schema that refers to itself gives a finite form: %j', (schema) => {
  const [name] = Object.keys(schema.properties)
  expect(render(schema, seed(shape(schema), schema))).toContain(`>${name}</bdi></label>`)
})

test('a value that does not fit its field is shown as it is', () => {
  const schema = object({ mode: { enum: ['a'] }, name: { type: 'string' }, n: { type: 'integer' } })
  const html = render(schema, { mode: 'zebra', name: [42], n: 'many', extra: 'kept' })
  for (const text of ['zebra', '42', 'many', 'kept']) expect(html).toContain(text)
})

test('any JSON can be shaped', () => {
  const keyword = fc.constantFrom(
    'type',
    'properties',
    'items',
    'anyOf',
    'allOf',
    '$ref',
    'enum',
    'required',
  )
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('value'), { maxKeys: 4 }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('object', 'array', '#', '#/%', 1, null),
      tie('schema'),
      fc.array(tie('schema'), { maxLength: 2 }),
    ),
  }))
  fc.assert(
    fc.property(schema, (root) => {
      expect(typeText(shape(root), root)).toBeTypeOf('string')
      expect(blank(shape(root), root)).not.toBeUndefined()
    }),
    { seed: 1, numRuns: 300 },
  )
})

/** Every shape under a schema, each schema object once. */
function* shapesUnder(found, root, seen = new Set()) {
  yield found
  for (const variant of found.variants ?? []) yield* shapesUnder(variant, root, seen)
  for (const child of [
    ...(found.properties ?? []).map(({ schema }) => schema),
    found.items,
    found.others,
  ]) {
    if (typeof child !== 'object' || seen.has(child)) continue
    seen.add(child)
    yield* shapesUnder(shapeOf(child, root), root, seen)
  }
}

describe.skipIf(realCatalogs.length === 0)('real catalogs', () => {
  test.for(realCatalogs)('each Tool of $name has a field for every argument', ({ tools }) => {
    for (const { name, inputSchema: schema } of tools.filter((each) => each.inputSchema.type)) {
      const names = Object.keys(schema.properties ?? {})
      const opened = names.map((key) => [
        key,
        blank(shapeOf(schema.properties[key], schema), schema),
      ])
      const html = render(schema, Object.fromEntries(opened))
      const missing = names.filter((key) => !html.includes(`>${key}</bdi></label>`))

      const typed = ({ keywords }) => ['type', 'anyOf', 'oneOf'].some((key) => key in keywords)
      const givenUp = [...shapesUnder(shape(schema), schema)].filter(
        (each) => each.kind === 'json' && typed(each),
      )
      expect({ name, missing, givenUp }).toEqual({ name, missing: [], givenUp: [] })
    }
  })
})
