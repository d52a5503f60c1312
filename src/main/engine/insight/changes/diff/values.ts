import { isJsonObject, type JsonObject, canonicalJson } from '../../../../../mcp/json.ts'
import { numberOf } from '../../../tenant/compatibility/schema/keywords.ts'
import { quoted } from '../../../tenant/compatibility/schema/validate.ts'

const EVERY_TYPE = ['string', 'number', 'boolean', 'object', 'array', 'null']

/** The only values that a plain schema accepts, if it lists them. */
export function valuesOf(schema: JsonObject): unknown[] | undefined {
  if ('const' in schema) return [schema.const]
  return Array.isArray(schema.enum) ? schema.enum : undefined
}

export function typesOf(schema: JsonObject): string[] {
  if (schema.type === undefined) return EVERY_TYPE
  const types = [schema.type].flat().filter((type) => typeof type === 'string')
  return schema.nullable === true ? [...types, 'null'] : types
}

export function acceptsType(schema: JsonObject, type: string): boolean {
  const types = typesOf(schema)
  return types.includes(type) || (type === 'integer' && types.includes('number'))
}

function typeOfValue(value: unknown): string {
  if (value === null) return 'null'
  if (Array.isArray(value)) return 'array'
  if (isJsonObject(value)) return 'object'
  if (typeof value === 'string' || typeof value === 'boolean') return typeof value
  return Number.isInteger(numberOf(value)) ? 'integer' : 'number'
}

function acceptedValues(schema: JsonObject): unknown[] {
  return valuesOf(schema)?.filter((value) => acceptsType(schema, typeOfValue(value))) ?? []
}

/** The listed values of `before` that no schema of `after` takes. */
export function lostValues(before: JsonObject[], after: JsonObject[]): unknown[] {
  const values = before.flatMap(acceptedValues)
  if (values.length === 0) return []
  const listed = new Set(after.flatMap(acceptedValues).map(canonicalJson))
  const open = { type: [...new Set(after.filter((each) => !valuesOf(each)).flatMap(typesOf))] }
  return values.filter(
    (value) => !listed.has(canonicalJson(value)) && !acceptsType(open, typeOfValue(value)),
  )
}

/** The types that have so few values that a list can hold them all. */
export function allValuesOf(type: string): unknown[] | undefined {
  if (type === 'null') return [null]
  return type === 'boolean' ? [true, false] : undefined
}

export function someOf(values: unknown[]): string {
  const more = values.length > 5 ? ` and ${values.length - 5} more` : ''
  return values.slice(0, 5).map(quoted).join(', ') + more
}
