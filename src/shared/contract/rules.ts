import { z } from 'zod'
import { LIMITS } from '../limits.ts'
import { RULE_ACTIONS, RULE_EFFECTS } from '../rules.ts'
import { characterCount, formatCount } from '../text.ts'
import { instant, operation, reference, time } from './operation.ts'
import { recordedCall } from './tasks.ts'

function bounded(what: string): z.ZodString {
  return z
    .string()
    .refine(
      (text) => characterCount(text) <= LIMITS.globCharacters,
      `${what} can have at most ${formatCount(LIMITS.globCharacters)} characters`,
    )
    .refine((text) => text.isWellFormed(), `${what} cannot hold half a character`)
}

const argumentCondition = z.object({
  pointer: bounded('A pointer')
    .regex(/^(?:\/|$)/, 'A pointer starts with a slash, as in /path')
    .refine((text) => !/~(?![01])/.test(text), 'In a pointer, write ~ as ~0 and / as ~1'),
  glob: bounded('A glob'),
})

const PER_MINUTE = `Calls per minute must be a whole number from 1 to ${formatCount(LIMITS.callsPerMinute)}`

/** What a rule says, apart from whom it binds. An export holds this too. */
export const ruleClauses = z.object({
  action: z.enum(RULE_ACTIONS),
  /** A glob over the native name. */
  tool: bounded('A glob').min(1, 'The glob for a Tool cannot be empty').nullable().default(null),
  effects: z.array(z.enum(RULE_EFFECTS)).default([]),
  arguments: z
    .array(argumentCondition)
    .max(
      LIMITS.ruleArguments,
      `A rule can have at most ${LIMITS.ruleArguments} conditions on arguments`,
    )
    .default([]),
  repeat: z.boolean().default(false),
  per_minute: z
    .int(PER_MINUTE)
    .min(1, PER_MINUTE)
    .max(LIMITS.callsPerMinute, PER_MINUTE)
    .nullable()
    .default(null),
})

const ruleInput = ruleClauses.extend({ agent: reference.nullish(), source: reference.nullish() })
export type RuleInput = z.output<typeof ruleInput>

export const rule = z.object({
  id: z.string(),
  action: z.enum(RULE_ACTIONS),
  agent_id: z.string().nullable(),
  agent_name: z.string().nullable(),
  source_id: z.string().nullable(),
  source_name: z.string().nullable(),
  tool: z.string().nullable(),
  effects: z.array(z.enum(RULE_EFFECTS)),
  arguments: z.array(z.object({ pointer: z.string(), glob: z.string() })),
  repeat: z.boolean(),
  per_minute: z.int().nullable(),
  created_at: time,
})
export type Rule = z.output<typeof rule>

const trial = z.object({
  /** The Calls that meet every condition, whatever became of them. */
  matched: z.int(),
  /** The period's recorded Calls of Tools. */
  total: z.int(),
  /** The newest of the matched Calls. */
  calls: z.array(recordedCall),
  /** Calls that meet the other conditions, but whose arguments are not on record whole. */
  undecided: z.int(),
  /** With `per_minute`: how many of the matched Calls the limit would have blocked. */
  over_limit: z.int().nullable(),
  /** Set when the counts cover only the Calls since this time, because of `newest` or retention. */
  counted_since: time.nullable(),
})
export type RuleTrial = z.output<typeof trial>

/** A rule that bears on a Tool. `always` is false when that depends on the Call. */
const bearing = z.object({
  native_tool_name: z.string(),
  source_id: z.string(),
  rules: z.array(z.object({ id: z.string(), action: z.enum(RULE_ACTIONS), always: z.boolean() })),
})
export type RuleBearing = z.output<typeof bearing>

export const ruleContract = {
  /** Oldest first. With `agent`, the rules that bind it: its own, and those for every Agent. */
  'rules.list': operation(
    z.object({ agent: reference.optional() }),
    z.object({ rules: z.array(rule) }),
  ),
  /** Gives the rule that already says the same, if there is one. `replace` goes in the same step. */
  'rules.add': operation(ruleInput.extend({ replace: z.string().optional() }), rule),
  'rules.remove': operation(z.object({ id: z.string() }), rule),
  /** Saves nothing. A `limit` needs no `per_minute` here. */
  'rules.try': operation(
    ruleInput.extend({
      since: instant.optional(),
      /** The most Calls to give. */
      limit: z.int().min(0).max(10_000).default(50),
      /** Looks at no more than this many of the period's newest Calls, to answer quickly. */
      newest: z.int().min(1).optional(),
    }),
    trial,
  ),
  /**
   * The Tools that some rule, or `rule`, bears on: for this Agent or, without one, for any. Each has
   * up to ten rules of each action, those that always match first.
   */
  'rules.bearing': operation(
    z.object({ agent: reference.optional(), rule: z.string().optional() }),
    z.object({ tools: z.array(bearing) }),
  ),
}
