import { isJsonObject, type JsonObject, nestsDeeperThan } from '../../../../mcp/json.ts'
import { messageOf } from '../../../../shared/errors.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { tagOf } from '../../../components/json/shape-text.ts'
import { type Property, type Shape, shapeOf } from '../../../components/json/shape.ts'

/** Unlike `parseExact` it also keeps `1.0` and `1e3`, which a person may be halfway through typing. */
function parseAsTyped(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' && context?.source && context.source !== String(value)
      ? JSON.rawJSON(context.source)
      : value,
  )
}

/** Text that is not JSON stands for itself, so a field never holds something that is not sent. */
export function jsonOrText(text: string): unknown {
  try {
    return parseAsTyped(text)
  } catch {
    return text
  }
}

export type Arguments = { value: JsonObject } | { error: string }

/** Nothing at all reads as no arguments. */
export function readArguments(text: string): Arguments {
  if (nestsDeeperThan(text, LIMITS.messageLevels)) {
    return { error: `The arguments nest more than ${LIMITS.messageLevels} levels deep.` }
  }
  try {
    const value = parseAsTyped(text.trim() === '' ? '{}' : text)
    return isJsonObject(value) ? { value } : { error: 'The arguments must be a JSON object.' }
  } catch (error) {
    return { error: `Not valid JSON. ${messageOf(error)}.` }
  }
}

export function argumentsText(value: unknown): string {
  return JSON.stringify(value, null, 2)
}

export function isNumber(value: unknown): boolean {
  return typeof value === 'number' || JSON.isRawJSON(value)
}

/** A copy with one member set in place, or left out when `value` is undefined. */
export function withMember(object: JsonObject, name: string, value: unknown): JsonObject {
  const { [name]: _old, ...rest } = object
  return value === undefined ? rest : { ...object, [name]: value }
}

const MAX_SEEDED = 200

/**
 * What a value starts as: the required structure, and what the schema itself gives for it. No
 * number, text or choice is made up, so nothing is sent that the user did not see and choose.
 */
export function seed(
  shape: Shape,
  root: unknown,
  budget = { left: MAX_SEEDED },
  depth = 0,
): unknown {
  if (shape.kind === 'choice' && shape.values.length === 1) return shape.values[0]
  if (depth > 0 && Object.hasOwn(shape.keywords, 'default')) return shape.keywords.default
  if (shape.kind === 'array') return []
  const first = shape.kind === 'union' ? shape.variants[0] : undefined
  if (first?.kind === 'object' && !tagOf(first, root)) return seed(first, root, budget, depth)
  if (shape.kind !== 'object' || depth > 4) return undefined
  const members = shape.properties
    .filter(({ required, isTag }) => isTag ?? (required && budget.left-- > 0))
    .map(({ name, schema }) => [name, seed(shapeOf(schema, root), root, budget, depth + 1)])
  return Object.fromEntries(members.filter(([, value]) => value !== undefined))
}

/** A value for a place that cannot be left empty, such as an item of an array. */
export function blank(shape: Shape, root: unknown): unknown {
  if (shape.kind === 'union' && shape.variants[0]) return blank(shape.variants[0], root)
  if (shape.kind === 'choice' && shape.values.length > 0) return shape.values[0]
  return shape.kind === 'boolean' ? false : (seed(shape, root) ?? '')
}

export function sameJson(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b)
}

/**
 * Whether `value` is still what an editor last gave. A place that cannot be left out, such as an
 * item of an array, holds empty text when its editor is cleared.
 */
export function isEcho(given: { value: unknown } | undefined, value: unknown): boolean {
  if (!given) return false
  return sameJson(given.value, value) || (given.value === undefined && value === '')
}

/** A wrong constant all but rules a variant out. A right one, or a listed value, speaks for it. */
function objectSuitability(properties: Property[], value: JsonObject, root: unknown): number {
  let score = 2
  for (const { name, schema } of properties.filter((each) => Object.hasOwn(value, each.name))) {
    const shape = shapeOf(schema, root)
    const allowed = shape.kind === 'choice' ? shape.values : []
    const isAllowed = allowed.some((each) => sameJson(each, value[name]))
    if (allowed.length === 1 && !isAllowed) return 0.5
    score += isAllowed ? (allowed.length === 1 ? 10_000 : 100) : 1
  }
  return score
}

/** How well a value suits a shape, to tell which variant of a union it is; 0 is not at all. */
function suitability(shape: Shape, value: unknown, root: unknown): number {
  switch (shape.kind) {
    case 'choice':
      return shape.values.some((each) => sameJson(each, value)) ? 3 : 0
    case 'number':
    case 'integer':
      return isNumber(value) ? 2 : 0
    case 'string':
    case 'boolean':
      return typeof value === shape.kind ? 2 : 0
    case 'array':
      return Array.isArray(value) ? 2 : 0
    case 'object':
      return isJsonObject(value) ? objectSuitability(shape.properties, value, root) : 0
    default:
      return 1
  }
}

export function bestVariant(variants: Shape[], value: unknown, root: unknown): number {
  const scores = variants.map((variant) => suitability(variant, value, root))
  return value === undefined ? 0 : scores.indexOf(Math.max(...scores))
}

const MAX_LISTED = 50
const MAX_CHOICES = 1000
const MAX_DEPTH = 12

/** False where only JSON can show the value as it is, or where fields would be too many. */
export function formCanShow(shape: Shape, value: unknown, depth: number): boolean {
  if (shape.kind === 'json' || depth > MAX_DEPTH) return false
  if (shape.kind === 'choice') return shape.values.length <= MAX_CHOICES
  if (value === undefined || shape.kind === 'union') return true
  if (shape.kind === 'array') return Array.isArray(value) && value.length <= MAX_LISTED
  if (shape.kind === 'object') {
    return isJsonObject(value) && Object.keys(value).length <= shape.properties.length + MAX_LISTED
  }
  if (shape.kind === 'boolean') return typeof value === 'boolean'
  return typeof value === 'string' || (shape.kind !== 'string' && isNumber(value))
}
