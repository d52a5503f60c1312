import { isJsonObject, type JsonObject, listOf } from '../../../../../mcp/json.ts'
import { quoted } from '../../../tenant/compatibility/schema/validate.ts'
import { propertiesOf } from '../../../tenant/compatibility/schema/walk.ts'
import { alternativesIn, type Alternatives } from './alternatives.ts'
import { tightenedBounds } from './bounds.ts'
import { acceptsType, allValuesOf, lostValues, someOf, typesOf, valuesOf } from './values.ts'
import type { Wording } from './wording.ts'

/** `what` ends a sentence about the member at `path`. */
interface Narrowing {
  path: string[]
  what: string
}

interface Comparison {
  before: Alternatives
  after: Alternatives
  wording: Wording
  spend: (steps: number) => void
  done: Map<unknown, Map<unknown, Narrowing[]>>
}

/** Unions of unions multiply; real schemas take a few hundred steps. */
const MOST_STEPS = 200_000
const MOST_REPORTED = 20

/** A sentence for each way in which a value that fits `before` may not fit `after`. */
export function narrowings(before: JsonObject, after: JsonObject, wording: Wording): string[] {
  let steps = 0
  const spend = (count: number): void => {
    if ((steps += count) > MOST_STEPS) throw new RangeError('Too many steps')
  }
  const comparison: Comparison = {
    before: alternativesIn(before, spend),
    after: alternativesIn(after, spend),
    wording,
    spend,
    done: new Map(),
  }
  try {
    return [...new Set(compare(comparison, before, after).map((it) => sentence(wording, it)))]
  } catch (error) {
    // Also what a chain of references that overflows the stack throws.
    if (!(error instanceof RangeError)) throw error
    return [wording.tooIntricate]
  }
}

function sentence({ whole, member }: Wording, { path, what }: Narrowing): string {
  const subject = `${member} ${quoted(path.join('.').replaceAll('.[]', '[]'))}`
  return `${path.length === 0 ? whole : subject} ${what}.`
}

function here(what: string): Narrowing {
  return { path: [], what }
}

function under(key: string, found: Narrowing[]): Narrowing[] {
  return found.map(({ path, what }) => ({ path: [key, ...path], what }))
}

function compare(comparison: Comparison, before: unknown, after: unknown): Narrowing[] {
  if (after === undefined || after === true) return []
  const done = comparison.done.get(before) ?? new Map<unknown, Narrowing[]>()
  const known = done.get(after)
  if (known) return known
  // A pair that is met again inside itself has nothing more to tell.
  comparison.done.set(before, done.set(after, []))
  const found = compareUnions(comparison, comparison.before(before), comparison.after(after))
  done.set(after, found.slice(0, MOST_REPORTED))
  return found.slice(0, MOST_REPORTED)
}

function compareUnions(
  comparison: Comparison,
  olds: JsonObject[],
  news: JsonObject[],
): Narrowing[] {
  comparison.spend(olds.length + news.length)
  const found: Narrowing[] = []
  const lostTypes = new Set<string>()
  const open = news.filter((each) => !valuesOf(each))
  for (const old of olds.filter((each) => !valuesOf(each))) {
    for (const type of typesOf(old)) {
      comparison.spend(open.length)
      const candidates = open.filter((each) => acceptsType(each, type))
      const all = allValuesOf(type)
      if (candidates.length > 0) found.push(...closest(comparison, type, old, candidates))
      else if (!all || lostValues([{ enum: all }], news).length > 0) lostTypes.add(type)
    }
  }
  const lost = lostValues(olds, news)
  if (lost.length > 0) found.unshift(here(comparison.wording.values(lost)))
  if (lostTypes.size === 0) return found
  const types = [...new Set(open.flatMap(typesOf))]
  const values = news.flatMap((each) => valuesOf(each) ?? [])
  const now = [...types, ...(values.length > 0 ? [someOf(values)] : [])].join(' or ') || 'nothing'
  return [here(comparison.wording.types([...lostTypes].join(' or '), now)), ...found]
}

/** What stands between `old` and the candidate that comes nearest to taking all its values. */
function closest(
  comparison: Comparison,
  type: string,
  old: JsonObject,
  candidates: JsonObject[],
): Narrowing[] {
  let best: Narrowing[] | undefined
  for (const candidate of candidates) {
    const found = tightenedBounds(type, old, candidate).map((it) =>
      here(comparison.wording.limit(it)),
    )
    if (type === 'object') found.push(...compareObjects(comparison, old, candidate))
    if (type === 'array') found.push(...compareArrays(comparison, old, candidate))
    if (!best || found.length < best.length) best = found
    if (best.length === 0) break
  }
  return best ?? []
}

function compareObjects(
  comparison: Comparison,
  before: JsonObject,
  after: JsonObject,
): Narrowing[] {
  const [olds, news] = [propertiesOf(before), propertiesOf(after)]
  const { wording } = comparison
  const wasRequired = new Set(listOf(before.required))
  comparison.spend(Object.keys(olds).length + listOf(after.required).length)
  const required = listOf(after.required)
    .filter((name) => typeof name === 'string')
    .filter((name) => !wasRequired.has(name))
    .map((name) => ({
      path: [name],
      what: wording.required(Object.hasOwn(olds, name)),
    }))
  const changed = Object.entries(olds).flatMap(([name, old]) => {
    if (Object.hasOwn(news, name)) return under(name, compare(comparison, old, news[name]))
    const refused = after.additionalProperties === false && old !== false
    return refused && wording.refused ? [{ path: [name], what: wording.refused }] : []
  })
  // Only a map's values count: a model does not send arguments that were never declared.
  const isOpenMap = before.additionalProperties !== false && Object.keys(olds).length === 0
  const isMap =
    isJsonObject(before.additionalProperties) ||
    (isOpenMap && isJsonObject(after.additionalProperties))
  const values = isMap
    ? under('*', compare(comparison, before.additionalProperties, after.additionalProperties))
    : []
  return [...required, ...changed, ...values].slice(0, MOST_REPORTED)
}

/** The schemas of an array's first items, then the one for the rest, in either dialect. */
function itemsOf({ items, prefixItems, additionalItems }: JsonObject): unknown[] {
  return Array.isArray(items)
    ? [...listOf(items), additionalItems]
    : [...listOf(prefixItems), items]
}

function compareArrays(comparison: Comparison, before: JsonObject, after: JsonObject): Narrowing[] {
  const [olds, news] = [itemsOf(before), itemsOf(after)]
  const at = (items: unknown[], index: number): unknown => items[Math.min(index, items.length - 1)]
  const found = (olds.length > news.length ? olds : news).flatMap((_, index) =>
    compare(comparison, at(olds, index), at(news, index)),
  )
  return under('[]', found.slice(0, MOST_REPORTED))
}
