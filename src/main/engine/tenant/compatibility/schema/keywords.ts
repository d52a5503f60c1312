import { isJsonObject, type JsonObject, canonicalJson } from '../../../../../mcp/json.ts'

/** What a keyword's value must be. Subschemas are checked when the walk reaches them. */
interface Shape {
  expected: string
  fits: (value: unknown) => boolean
  /** `schemas` is one schema or a list of them; `named` is an object of them. */
  holds?: 'schemas' | 'named'
}

/** A dialect's meta-schema as a table: compiling the real ones costs 200 ms at each start. */
export type Keywords = ReadonlyMap<string, Shape>

/** The value of a JSON number, also of one whose digits `parseExact` kept; else NaN. */
export function numberOf(value: unknown): number {
  if (typeof value === 'number') return value
  return JSON.isRawJSON(value) ? Number(value.rawJSON) : NaN
}

export function isSchema(value: unknown): value is JsonObject | boolean {
  return typeof value === 'boolean' || isJsonObject(value)
}

function isString(value: unknown): boolean {
  return typeof value === 'string'
}

function isListOf(value: unknown, fits: Shape['fits']): value is unknown[] {
  return Array.isArray(value) && value.every((item) => fits(item))
}

function isMapOf(value: unknown, fits: Shape['fits']): boolean {
  return isJsonObject(value) && Object.values(value).every((item) => fits(item))
}

function isDistinct(list: unknown[]): boolean {
  return list.length < 2 || new Set(list).size === list.length
}

function isNameList(value: unknown): boolean {
  return isListOf(value, isString) && isDistinct(value)
}

function isSchemaList(value: unknown): boolean {
  return isListOf(value, isSchema) && value.length > 0
}

const TYPES = new Set<unknown>([
  'array',
  'boolean',
  'integer',
  'null',
  'number',
  'object',
  'string',
])

function isType(value: unknown): boolean {
  return TYPES.has(value)
}

function matching(pattern: RegExp, expected: string): Shape {
  return { expected, fits: (value) => typeof value === 'string' && pattern.test(value) }
}

function each(names: string, shape: Shape): [string, Shape][] {
  return names.split(' ').map((name) => [name, shape])
}

const anything: Shape = { expected: 'any value', fits: () => true }
const text: Shape = { expected: 'a string', fits: isString }
const flag: Shape = { expected: 'true or false', fits: (value) => typeof value === 'boolean' }
const list: Shape = { expected: 'an array', fits: Array.isArray }
const count: Shape = {
  expected: 'a whole number, 0 or more',
  fits: (value) => Number.isInteger(numberOf(value)) && numberOf(value) >= 0,
}
const schema: Shape = { expected: 'a schema', fits: isSchema, holds: 'schemas' }
const schemaList: Shape = {
  expected: 'an array of at least one schema',
  fits: isSchemaList,
  holds: 'schemas',
}
const namedSchemas: Shape = {
  expected: 'an object whose values are schemas',
  fits: (value) => isMapOf(value, isSchema),
  holds: 'named',
}

/** Not JSON Schema, yet the validator of the MCP SDK's clients acts on them, or refuses them. */
export const FOREIGN_KEYWORDS = [
  'id',
  '$async',
  'formatMinimum',
  'formatMaximum',
  'formatExclusiveMinimum',
  'formatExclusiveMaximum',
]

const COMMON: [string, Shape][] = [
  ...each(`const default nullable x-mcp-header ${FOREIGN_KEYWORDS.join(' ')}`, anything),
  ...each('$schema $ref $comment title description pattern format', text),
  ...each('contentMediaType contentEncoding', text),
  ...each('readOnly uniqueItems', flag),
  ...each('maxLength minLength maxItems minItems maxProperties minProperties', count),
  ...each('maximum minimum exclusiveMaximum exclusiveMinimum', {
    expected: 'a number',
    fits: (value) => !Number.isNaN(numberOf(value)),
  }),
  // 2020-12 dropped `additionalItems`, but clients read it as a schema in every dialect.
  ...each('additionalItems additionalProperties contains propertyNames if then else not', schema),
  ...each('allOf anyOf oneOf', schemaList),
  ...each('definitions properties patternProperties', namedSchemas),
  ['examples', list],
  ['multipleOf', { expected: 'a number above 0', fits: (value) => numberOf(value) > 0 }],
  ['required', { expected: 'an array of distinct strings', fits: isNameList }],
  [
    'type',
    {
      expected: `one of ${[...TYPES].join(', ')}, or an array of distinct ones`,
      fits: (value) =>
        isType(value) || (isListOf(value, isType) && value.length > 0 && isDistinct(value)),
    },
  ],
  [
    'dependencies',
    {
      expected: 'an object whose values are schemas or arrays of distinct strings',
      fits: (value) => isMapOf(value, (item) => isSchema(item) || isNameList(item)),
      holds: 'named',
    },
  ],
]

const DRAFT_07: Keywords = new Map([
  ...COMMON,
  ['$id', text],
  [
    'items',
    {
      expected: 'a schema or an array of schemas',
      fits: (value) => isSchema(value) || isSchemaList(value),
      holds: 'schemas',
    },
  ],
  [
    'enum',
    {
      expected: 'an array of at least one value, all distinct',
      fits: (value) =>
        Array.isArray(value) && value.length > 0 && isDistinct(value.map(canonicalJson)),
    },
  ],
])

const DRAFT_2020: Keywords = new Map([
  ...COMMON,
  ...each(
    '$anchor $dynamicAnchor $recursiveAnchor',
    matching(/^[A-Za-z_][\w.-]*$/, 'a plain name'),
  ),
  ...each('$dynamicRef $recursiveRef', text),
  ...each('deprecated writeOnly', flag),
  ...each('maxContains minContains', count),
  ...each('unevaluatedItems unevaluatedProperties contentSchema', schema),
  ...each('$defs dependentSchemas', namedSchemas),
  ['$id', matching(/^[^#]*#?$/, 'a URI without a fragment')],
  ['items', { ...schema, expected: 'one schema in JSON Schema 2020-12 (a tuple is prefixItems)' }],
  ['prefixItems', schemaList],
  ['enum', list],
  [
    '$vocabulary',
    { expected: 'an object of booleans', fits: (value) => isMapOf(value, flag.fits) },
  ],
  [
    'dependentRequired',
    {
      expected: 'an object whose values are arrays of distinct strings',
      fits: (value) => isMapOf(value, isNameList),
    },
  ],
])

/** Every place where a subschema can stand, in either dialect. */
export const EITHER_DIALECT: Keywords = new Map([...DRAFT_07, ...DRAFT_2020])

/** Undefined for any other dialect. MCP reads a schema that declares none as 2020-12. */
export function dialectOf({ $schema }: JsonObject): Keywords | undefined {
  if (typeof $schema !== 'string') return DRAFT_2020
  if (/^https?:\/\/json-schema\.org\/draft-07\/schema#?$/.test($schema)) return DRAFT_07
  return /^https?:\/\/json-schema\.org\/draft\/2020-12\/schema#?$/.test($schema)
    ? DRAFT_2020
    : undefined
}
