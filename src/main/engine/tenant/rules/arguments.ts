import { countSeparators, isJsonObject, parseExact } from '../../../../mcp/json.ts'

/** A JSON Pointer's keys. */
function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
}

/** What `countSeparators` finds in a text of this value that repeats no key. */
function separatorsOf(value: unknown): number {
  const isList = Array.isArray(value)
  if (!isList && !isJsonObject(value)) return 0
  const members: unknown[] = isList ? value : Object.values(value)
  let count = Math.max(members.length, 1) + (isList ? 0 : members.length)
  for (const member of members) count += separatorsOf(member)
  return count
}

const INDEX = /^(?:0|[1-9]\d*)$/

/** In a list, a key that is no index is looked for in every item. */
function childrenAt(value: unknown, key: string): unknown[] {
  if (Array.isArray(value) && !INDEX.test(key))
    return value.flatMap((item) => childrenAt(item, key))
  const isParent = Array.isArray(value) || isJsonObject(value)
  return isParent && Object.hasOwn(value, key) ? [Reflect.get(value, key)] : []
}

/** A long number goes by its digits. With a point or an exponent, it goes by its value too. */
function spellingsOf(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  if (!JSON.isRawJSON(value) || !/[.eE]/.test(value.rawJSON)) return [JSON.stringify(value)]
  const { rawJSON } = value
  return [rawJSON, rawJSON.replace(/\.0+$/, ''), String(Number(rawJSON))]
}

/** A Call's arguments as conditions read them: from the very text that is sent, and only once. */
export class Arguments {
  readonly value: unknown
  /** The text repeats a key. Servers differ in which one they take, so no value can be ruled out. */
  readonly ambiguous: boolean
  readonly #texts = new Map<string, string[]>()

  constructor(json: string) {
    this.value = parseExact(json)
    this.ambiguous = separatorsOf(this.value) !== countSeparators(json)
  }

  /** Each text that a glob may match: the value's, and those of a list's items. */
  textsAt(pointer: string): string[] {
    let texts = this.#texts.get(pointer)
    if (texts) return texts
    let values = [this.value]
    for (const key of keysOf(pointer)) values = values.flatMap((value) => childrenAt(value, key))
    const items = values.filter((value) => Array.isArray(value)).flat()
    const nested = items.filter((item) => Array.isArray(item)).flat(Infinity)
    texts = [...values, ...items, ...nested].flatMap(spellingsOf)
    this.#texts.set(pointer, texts)
    return texts
  }
}
