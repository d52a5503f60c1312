import { isJsonObject, type JsonObject, objectOf } from '../../mcp/json.ts'
import type { Effect } from '../contract/effect.ts'
import { flatten, MAX_CHARACTERS, mayInstruct } from './arguments.ts'
import { readDefinition } from './definition.ts'
import { estimateEffect } from './index.ts'
import { type Action, BY_GRAVITY, gravest } from './signal.ts'
import { DRY_RUN_KEYS, fromDefinition, isConduit, verdictOn } from './verdict.ts'

function withoutSafetyClaims(definition: unknown): JsonObject {
  const members = objectOf(definition)
  return { ...members, annotations: { ...objectOf(members.annotations), readOnlyHint: false } }
}

/**
 * The declared arguments that can change the estimate. Undefined for a schema with no `properties`,
 * whose Tool takes any arguments.
 */
function tellingKeys(definition: JsonObject): string[] | undefined {
  const { properties } = objectOf(definition.inputSchema)
  if (!isJsonObject(properties)) return undefined
  return Object.keys(properties).filter((key) => mayInstruct(key) || DRY_RUN_KEYS.includes(key))
}

function isPlain(value: unknown): boolean {
  return (
    typeof value !== 'object' ||
    (Array.isArray(value) && value.every((it) => typeof it !== 'object'))
  )
}

/**
 * A server ignores what its schema does not declare, so `"method": "get"` added to a script must
 * not pass it off as a read. A Call is therefore judged by these arguments alone as well.
 */
function declaredPart(args: unknown, keys: readonly string[]): JsonObject {
  const all = objectOf(args)
  return Object.fromEntries(
    keys
      .filter((key) => Object.hasOwn(all, key) && isPlain(all[key]))
      .map((key) => [key, all[key]]),
  )
}

/** Whether there is nothing to read: only short, plain values under names that tell nothing. */
function saysNothing(args: JsonObject, mute: ReadonlySet<string>): boolean {
  let characters = 0
  for (const key in args) {
    const value = args[key]
    if (!mute.has(key) || typeof value === 'object') return false
    if (typeof value === 'string') characters += value.length
  }
  return characters <= MAX_CHARACTERS
}

/** Every action that these arguments alone can make of a Tool's general one. */
function possibleActions(general: Action, keys: readonly string[] | undefined): Action[] {
  const mildest = isConduit(general) ? 'read' : general === 'update' ? 'create' : general
  const instructed =
    (keys?.some(mayInstruct) ?? true) ? BY_GRAVITY.slice(BY_GRAVITY.indexOf(mildest)) : []
  const dry: Action[] = keys?.some((key) => DRY_RUN_KEYS.includes(key)) ? ['read'] : []
  return [general, ...instructed, ...dry]
}

/** The Effects of one Tool's Calls, as rules read them. */
export interface CautiousEffects {
  /** Whatever the arguments, `actionsOf` gives one of these. */
  possible: readonly Action[]
  /** What the Call may do: one action, or more where the readings differ. */
  actionsOf(args: unknown): Action[]
}

export function cautiousEffects(definition: unknown): CautiousEffects {
  const unclaimed = withoutSafetyClaims(definition)
  const keys = tellingKeys(unclaimed)
  const { properties: declared, ...read } = readDefinition(unclaimed)
  const mute = new Set(Object.keys(declared)).difference(new Set(keys))
  // This is kept for as long as its Tool, so it holds no more of the schema than it needs.
  const tool = { ...read, properties: Object.fromEntries((keys ?? []).map((key) => [key, true])) }
  const general = fromDefinition(tool)

  /** What was too large to read may have held an instruction. */
  function judge(args: unknown, unreadMatters: boolean): Action[] {
    const values = flatten(args)
    const { action } = verdictOn(tool, general, args, values)
    return values.complete || !unreadMatters ? [action] : [action, 'unknown']
  }

  return {
    possible: possibleActions(general.action, keys),
    actionsOf(args) {
      if (saysNothing(objectOf(args), mute)) return [general.action]
      const whole = judge(args, isConduit(general.action))
      if (!keys) return whole
      return whole.concat(keys.length > 0 ? judge(declaredPart(args, keys), true) : general.action)
    },
  }
}

/** For showing: the graver of the estimates that rules go by. */
export function cautiousEffect(definition: unknown, args: unknown): Effect {
  const unclaimed = withoutSafetyClaims(definition)
  const keys = tellingKeys(unclaimed)
  const whole = estimateEffect(unclaimed, args)
  const declared = keys && estimateEffect(unclaimed, declaredPart(args, keys))
  const graver = gravest([{ action: whole.action }, declared && { action: declared.action }])
  return declared && graver?.action !== whole.action ? declared : whole
}
