import { type JsonObject, canonicalJson } from '../../../../../mcp/json.ts'
import { numberOf } from '../../../tenant/compatibility/schema/keywords.ts'
import type { Limit } from './wording.ts'

/** Keywords that limit a type from below and from above. */
const BOUNDS: Readonly<Record<string, [lower: string[], upper: string[]]>> = {
  string: [['minLength'], ['maxLength']],
  array: [['minItems'], ['maxItems']],
  object: [['minProperties'], ['maxProperties']],
  number: [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ],
}

/** Keywords whose two values are not compared, so that any new one counts as tighter. */
const ANY_TYPE = ['not', 'if', 'then', 'else']
const OTHER_LIMITS: Readonly<Record<string, string[]>> = {
  string: ['format'],
  number: ['multipleOf'],
  integer: ['multipleOf'],
  array: ['uniqueItems', 'contains', 'minContains', 'maxContains', 'unevaluatedItems'],
  object: [
    'patternProperties',
    'propertyNames',
    'dependencies',
    'dependentRequired',
    'dependentSchemas',
    'unevaluatedProperties',
  ],
}

function isNewLimit(keyword: string, old: unknown, now: unknown): boolean {
  if (now === undefined || (keyword === 'uniqueItems' && now === false)) return false
  if (keyword === 'multipleOf' && numberOf(old) % numberOf(now) === 0) return false
  return canonicalJson(now) !== canonicalJson(old)
}

/** The tightest bound, scaled by `sign` so that higher is tighter. */
function tightest(
  schema: JsonObject,
  keywords: string[],
  sign: number,
  type: string,
): { keyword: string; at: number; exclusive: boolean } {
  // Generators bound every integer by the safe range, which limits nothing in practice.
  const none = sign > 0 && type !== 'number' && type !== 'integer' ? 0 : -Number.MAX_SAFE_INTEGER
  let bound = { keyword: '', at: none, exclusive: false }
  for (const keyword of keywords) {
    const at = sign * numberOf(schema[keyword])
    const exclusive = keyword.startsWith('exclusive')
    if (!(at >= bound.at)) continue
    bound =
      type === 'integer'
        ? { keyword, at: exclusive ? Math.floor(at) + 1 : Math.ceil(at), exclusive: false }
        : { keyword, at, exclusive }
  }
  return bound
}

/** How `after` takes fewer values of `type` than `before`. */
export function tightenedBounds(type: string, before: JsonObject, after: JsonObject): Limit[] {
  const limit = (kind: Limit['kind'], keyword: string): Limit => ({
    kind,
    keyword,
    value: after[keyword],
  })
  const sides = BOUNDS[type === 'integer' ? 'number' : type] ?? []
  const tightened = sides.flatMap((keywords, side): Limit[] => {
    const old = tightest(before, keywords, side === 0 ? 1 : -1, type)
    const now = tightest(after, keywords, side === 0 ? 1 : -1, type)
    const tighter = now.at > old.at || (now.at === old.at && now.exclusive && !old.exclusive)
    return tighter ? [limit('bound', now.keyword)] : []
  })
  if (type === 'string' && after.pattern !== undefined && after.pattern !== before.pattern) {
    tightened.push(limit('pattern', 'pattern'))
  }
  const others = [...ANY_TYPE, ...(OTHER_LIMITS[type] ?? [])].filter((keyword) =>
    isNewLimit(keyword, before[keyword], after[keyword]),
  )
  return [...tightened, ...others.map((keyword) => limit('keyword', keyword))]
}
