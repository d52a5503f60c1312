import type { ValidateFunction } from 'ajv'
import { HEADER_KEYWORD } from '../../../../../mcp/headers.ts'
import { isJsonObject, type JsonObject } from '../../../../../mcp/json.ts'
import { draft07, draft2020 } from './meta-schemas.js'

export interface Keyword {
  /** Checks the keyword's value. Subschemas are checked when the walk reaches them. */
  validate?: ValidateFunction | undefined
  /** `schemas` is one schema or a list of them; `named` is an object of them. */
  holds?: 'schemas' | 'named' | undefined
}

/** The keywords of a dialect. */
export type Keywords = ReadonlyMap<string, Keyword>

/** The value of a JSON number, also of one whose digits `parseExact` kept; else NaN. */
export function numberOf(value: unknown): number {
  if (typeof value === 'number') return value
  return JSON.isRawJSON(value) ? Number(value.rawJSON) : NaN
}

export function isSchema(value: unknown): value is JsonObject | boolean {
  return typeof value === 'boolean' || isJsonObject(value)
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

const HOLDS_SCHEMAS =
  /^(?:(?:additional|unevaluated)(?:Items|Properties)|items|prefixItems|contains|propertyNames|contentSchema|if|then|else|not|(?:all|any|one)Of)$/
const HOLDS_NAMED =
  /^(?:definitions|\$defs|properties|patternProperties|dependencies|dependentSchemas)$/

function keywordsOf(validators: Record<string, ValidateFunction | undefined>): Keywords {
  const unchecked = ['nullable', HEADER_KEYWORD, ...FOREIGN_KEYWORDS]
  return new Map(
    [...Object.keys(validators), ...unchecked].map((name) => {
      const holds = HOLDS_SCHEMAS.test(name)
        ? 'schemas'
        : HOLDS_NAMED.test(name)
          ? 'named'
          : undefined
      return [name, { validate: validators[name], holds }]
    }),
  )
}

const DRAFT_07 = keywordsOf(draft07)
// 2020-12 dropped `additionalItems`, but clients read it as a schema in every dialect.
const DRAFT_2020 = keywordsOf({ ...draft2020, additionalItems: draft07.additionalItems })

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
