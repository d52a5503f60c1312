import fc from 'fast-check'
import { judgeCatalog } from '../../../../../src/main/engine/tenant/compatibility/index.ts'
import { EITHER_DIALECT } from '../../../../../src/main/engine/tenant/compatibility/schema/keywords.ts'

export const DRAFT_07 = 'http://json-schema.org/draft-07/schema#'

/** A definition is a value, or JSON text wrapped as `{ json }`. */
export function judge(definitions, context = {}) {
  const listed = definitions.map((each) => {
    const json = each?.json ?? JSON.stringify(each)
    const name = JSON.parse(json)?.name
    return { name: typeof name === 'string' ? name : undefined, json }
  })
  return judgeCatalog(listed, {
    contract: 'extended',
    transport: 'http',
    protocolVersion: '2026-07-28',
    ...context,
  })
}

export async function judgeOne(definition, context) {
  const [tool] = await judge([definition], context)
  return tool
}

/** A judged Tool as a catalog holds it. */
export const under = (tool, contract = 'extended') => ({
  ...tool,
  source: { options: { contract } },
})

export const withInput = (schema) => ({ name: 't', inputSchema: { type: 'object', ...schema } })
export const withArgument = (schema) => withInput({ properties: { a: schema } })
export const withOutput = (outputSchema) => ({ ...withInput({}), outputSchema })

const name = fc.constantFrom('a', 'b', 'type', 'id', '$id', 'default', 'a/b %#~')
const plain = fc.constantFrom(
  true,
  false,
  null,
  0,
  1,
  -1,
  1.5,
  '',
  'a',
  '(',
  '\\-',
  '^a+$',
  'object',
  'string',
  'date',
  [],
  ['a'],
  ['a', 'a'],
  ['string', 'null'],
  [1, { a: 1 }],
  {},
  { a: ['b'] },
  { $id: 'x' },
)

/** Schemas made of real keywords, about half of them valid. */
export function schemas({ references }) {
  const linking = ['$ref', '$dynamicRef']
  const keywords = [...EITHER_DIALECT.keys(), 'x-other'].filter(
    (keyword) => !['$schema', ...linking].includes(keyword),
  )
  const holding = (kind) =>
    fc.constantFrom(...keywords.filter((each) => EITHER_DIALECT.get(each)?.holds === kind))
  const link = fc.oneof(
    fc.tuple(
      fc.constantFrom('$ref', ...linking),
      fc.constantFrom('#', '#/properties/a', '#/$defs/a', '#/x-other', '#/allOf/0', '#a', 'x'),
    ),
    fc.tuple(fc.constantFrom('$id', '$anchor', '$dynamicAnchor'), fc.constantFrom('a', 'x')),
  )
  return fc.letrec((tie) => ({
    entry: fc.oneof(
      { maxDepth: 3 },
      fc.tuple(fc.constantFrom(...keywords), plain),
      fc.tuple(fc.constant('type'), fc.constantFrom('object', 'string', 'array')),
      fc.tuple(fc.oneof(holding('schemas'), fc.constant('x-other')), tie('schema')),
      fc.tuple(fc.constantFrom('allOf', 'anyOf', 'items', 'prefixItems'), fc.tuple(tie('schema'))),
      fc.tuple(
        fc.oneof(holding('named'), fc.constantFrom('properties', '$defs')),
        fc.dictionary(name, fc.oneof(tie('schema'), fc.boolean()), { maxKeys: 3 }),
      ),
      ...(references ? [link] : []),
    ),
    schema: fc.array(tie('entry'), { maxLength: 2 }).map((entries) => Object.fromEntries(entries)),
  })).schema
}
