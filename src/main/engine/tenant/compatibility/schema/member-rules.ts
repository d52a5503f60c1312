import { isJsonObject, type JsonObject } from '../../../../../mcp/json.ts'
import type { SchemaFault } from './validate.ts'

/** What MCP's own schema demands of a value. */
export interface MemberRule {
  expected: string
  fits: (value: unknown) => boolean
  required?: true
  /** The rules for an object's members. Any other member may hold anything. */
  members?: (value: JsonObject) => Members
  item?: MemberRule
}

export type Members = Readonly<Record<string, MemberRule>>

export function must(expected: string, fits: MemberRule['fits']): MemberRule {
  return { expected, fits }
}

export function needed(rule: MemberRule): MemberRule {
  return { ...rule, required: true }
}

export const A_STRING = must('a string', (value) => typeof value === 'string')
export const A_FLAG = must('true or false', (value) => typeof value === 'boolean')
export const AN_OBJECT = must('an object', isJsonObject)

export function oneOf(...choices: unknown[]): MemberRule {
  return must(`one of ${choices.join(', ')}`, (value) => choices.includes(value))
}

export function arrayOf(item: MemberRule): MemberRule {
  return { ...must('an array', Array.isArray), item }
}

export function objectWith(members: Members | ((value: JsonObject) => Members)): MemberRule {
  return { ...AN_OBJECT, members: typeof members === 'function' ? members : () => members }
}

/** Every result takes this walk, so it builds a path only on the way back from a fault. */
function firstBreach(value: unknown, rule: MemberRule): [MemberRule, ...string[]] | undefined {
  if (!rule.fits(value)) return [rule]
  if (rule.item && Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) {
      const breach = firstBreach(value[at], rule.item)
      if (breach) return [...breach, String(at)]
    }
  } else if (rule.members && isJsonObject(value)) {
    const members = rule.members(value)
    for (const key in members) {
      const member = members[key]
      if (!member || (value[key] === undefined && !member.required)) continue
      const breach = firstBreach(value[key], member)
      if (breach) return [...breach, key]
    }
  }
  return undefined
}

export function faultIn(value: unknown, rule: MemberRule): SchemaFault | undefined {
  const breach = firstBreach(value, rule)
  if (!breach) return undefined
  const [{ expected }, ...outwards] = breach
  const path = outwards.toReversed()
  return { path, message: `"${path.join('.')}" must be ${expected}.` }
}

/** Go and Java write null for what is unset, and PHP and Lua cannot tell `[]` from `{}`. */
export function isEmptyValue(value: unknown): boolean {
  return typeof value === 'object' && (value === null || Object.keys(value).length === 0)
}

/** The members that were left out: how many, and the path of the first. */
export class Dropped {
  count = 0
  first: string[] | undefined

  add(path: () => string[]): void {
    this.count++
    this.first ??= path()
  }
}

/** Deletes each optional member that is null or empty against its rule. */
export function dropEmpty(root: unknown, rootRule: MemberRule): Dropped {
  const dropped = new Dropped()
  const path: (string | number)[] = []
  const here = (): string[] => path.map(String)

  function visit(value: unknown, { item, members }: MemberRule): void {
    if (item && Array.isArray(value)) {
      for (const [at, each] of value.entries()) {
        path.push(at)
        visit(each, item)
        path.pop()
      }
    } else if (members && isJsonObject(value)) {
      const rules = members(value)
      for (const key in value) {
        const rule = Object.hasOwn(rules, key) ? rules[key] : undefined
        if (!rule) continue
        path.push(key)
        if (!rule.required && isEmptyValue(value[key]) && !rule.fits(value[key])) {
          delete value[key]
          dropped.add(here)
        } else visit(value[key], rule)
        path.pop()
      }
    }
  }

  visit(root, rootRule)
  return dropped
}
