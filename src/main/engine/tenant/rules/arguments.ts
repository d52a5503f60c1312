import {
  countSeparators,
  isJsonObject,
  type JsonObject,
  objectOf,
  parseExact,
} from '../../../../mcp/json.ts'
import type { ArgumentCondition } from '../../../../shared/rules.ts'
import { compileGlob, type Glob } from './glob.ts'

/** A condition on an argument, ready to be applied. */
export interface ArgumentTest {
  keys: readonly string[]
  glob: Glob
}

export function compileArgument({ pointer, glob }: ArgumentCondition): ArgumentTest {
  const keys = pointer.split('/').slice(1)
  return {
    keys: keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~')),
    glob: compileGlob(glob),
  }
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

/** A long number goes by its digits. With a point or an exponent, it goes by its value too. */
function spellingsOf(digits: string): string[] {
  return /[.eE]/.test(digits)
    ? [digits, digits.replace(/\.0+$/, ''), String(Number(digits))]
    : [digits]
}

const INDEX = /^(?:0|[1-9]\d*)$/

/** A list is matched as JSON, and so are its items. Lists deeper down are not, or time would grow with depth. */
const LEVELS_AS_JSON = 2

/** A Call's arguments as conditions read them: from the very text that is sent. */
export class Arguments {
  readonly value: JsonObject
  /** The text repeats a key. Servers differ in which one they take, so no value can be ruled out. */
  readonly ambiguous: boolean
  #json: Map<object, string> | undefined

  constructor(json: string) {
    this.value = objectOf(parseExact(json))
    this.ambiguous = separatorsOf(this.value) !== countSeparators(json)
  }

  /** Whether a pointer that starts with this key could lead to a value. */
  mayHave(key: string): boolean {
    return this.ambiguous || Object.hasOwn(this.value, key)
  }

  meets(test: ArgumentTest): boolean {
    return this.ambiguous || this.#meets(test, this.value, 0)
  }

  #meets(test: ArgumentTest, value: unknown, depth: number): boolean {
    const key = test.keys[depth]
    if (key === undefined) return this.#matches(test.glob, value, 0)
    if (typeof value !== 'object' || value === null) return false
    // In a list, a key that is no index is looked for in every item.
    if (Array.isArray(value) && !INDEX.test(key))
      return value.some((item) => this.#meets(test, item, depth))
    if (!Object.hasOwn(value, key) || JSON.isRawJSON(value)) return false
    return this.#meets(test, Reflect.get(value, key), depth + 1)
  }

  #matches(glob: Glob, value: unknown, level: number): boolean {
    if (typeof value !== 'object' || value === null) return glob(String(value))
    if (JSON.isRawJSON(value)) return spellingsOf(value.rawJSON).some(glob)
    if (!Array.isArray(value)) return glob(this.#jsonOf(value))
    if (level < LEVELS_AS_JSON && glob(this.#jsonOf(value))) return true
    return value.some((item) => this.#matches(glob, item, level + 1))
  }

  #jsonOf(value: object): string {
    this.#json ??= new Map()
    let json = this.#json.get(value)
    if (json === undefined) this.#json.set(value, (json = JSON.stringify(value)))
    return json
  }
}
