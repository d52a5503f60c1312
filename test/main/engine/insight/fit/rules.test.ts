import { expect, test } from 'vitest'
import { checkLimits } from '../../../../../src/main/engine/insight/fit/limits.ts'
import { providerFindings } from '../../../../../src/main/engine/insight/fit/providers.ts'
import { DRAFT_07 } from '../../tenant/compatibility/support.ts'

const closed = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
})
const nested = (levels) => closed(levels > 1 ? { a: nested(levels - 1) } : {})
const wide = (count) =>
  closed(
    Object.fromEntries(Array.from({ length: count }, (_, at) => [`p${at}`, { type: 'string' }])),
  )
const codes = (schema) => providerFindings(schema).map(({ code }) => code)
const A = '/inputSchema/properties/a'

test.each([
  [
    'not_2020_12',
    'anthropic',
    'refused',
    { $schema: DRAFT_07, ...closed({ a: { items: [{}] } }) },
    `${A}/items`,
  ],
  ['array_without_items', 'openai', 'refused', closed({ a: { type: ['array', 'null'] } }), A],
  ['root_without_properties', 'openai_strict', 'refused', { type: 'object' }, '/inputSchema'],
  ['open_object', 'openai_strict', 'adapted', closed({ a: { type: 'object' } }), A],
  [
    'optional_property',
    'openai_strict',
    'adapted',
    { ...closed({ a: {} }), required: [] },
    '/inputSchema',
  ],
  ['combination', 'openai_strict', 'adapted', closed({ a: { oneOf: [{}] } }), `${A}/oneOf`],
  ['uri_format', 'openai_strict', 'adapted', closed({ a: { format: 'uri' } }), `${A}/format`],
  [
    'unknown_keyword',
    'gemini',
    'adapted',
    { type: 'object', properties: { a: { const: 1 } } },
    `${A}/const`,
  ],
  ['not_one_type', 'gemini', 'adapted', closed({ a: {} }), A],
  ['enum_not_strings', 'gemini', 'adapted', closed({ a: { enum: [1] } }), `${A}/enum`],
])(
  '%s is found for %s as %s, with a pointer and a fix',
  (code, provider, verdict, schema, pointer) => {
    expect(providerFindings(schema).find((finding) => finding.code === code)).toMatchObject({
      providers: expect.arrayContaining([provider]),
      verdict,
      pointers: [pointer],
      fix: expect.stringMatching(/\w/),
    })
  },
)

test('an argument named like a keyword is not taken for one', () => {
  const text = { type: 'string' }
  expect(codes(closed({ oneOf: text, const: text, not: text }))).toEqual(['unknown_keyword'])
})

test('OpenAI strict takes 10 levels and 5,000 properties, and no more', () => {
  expect([...codes(nested(10)), ...codes(wide(5000))]).toEqual([
    'unknown_keyword',
    'unknown_keyword',
  ])
  expect(codes(nested(11))).toContain('too_deep')
  expect(codes(wide(5001))).toContain('too_many_properties')
})

const over = (client, tools) => checkLimits(client, tools).filter(({ ok }) => !ok)
const listOf = (length) =>
  Array.from({ length }, (_, at) => ({ name: `mcp_t${at}`, descriptionLength: 0 }))

test.each([
  ['cursor', 'Cursor', 80],
  ['windsurf', 'Windsurf', 100],
  ['vscode', 'VS Code', 128],
  [null, 'OpenAI', 128],
])('for %s, %s takes %i Tools and no more', (client, of, limit) => {
  expect(over(client, listOf(limit))).toEqual([])
  expect(over(client, listOf(limit + 1))[0]).toMatchObject({
    of,
    measure: 'tools',
    value: limit + 1,
  })
})

test('Claude Code’s cut of descriptions names the Tools, and the longest model name fits it', () => {
  const tools = [
    { name: 'a'.repeat(48), descriptionLength: 2048 },
    { name: 'mcp_long', descriptionLength: 2049 },
  ]
  expect(over('claude-code', tools)).toMatchObject([
    { measure: 'description_characters', tools: ['mcp_long'] },
  ])
})
