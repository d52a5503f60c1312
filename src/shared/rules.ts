// Apart from the contract, which would load zod.

/** In the order in which they win. */
export const RULE_ACTIONS = ['deny', 'limit', 'ask'] as const
export type RuleAction = (typeof RULE_ACTIONS)[number]

/** The actions of an Effect estimate, and `changes` for all of them but `read`. */
export const RULE_EFFECTS = [
  'read',
  'create',
  'update',
  'delete',
  'execute',
  'send',
  'unknown',
  'changes',
] as const
export type RuleEffect = (typeof RULE_EFFECTS)[number]

export interface ArgumentCondition {
  /** A JSON Pointer into the arguments. */
  pointer: string
  glob: string
}

/** What a rule says, apart from whom it binds. Every condition that is set must hold. */
export interface RuleClauses {
  action: RuleAction
  tool: string | null
  effects: RuleEffect[]
  arguments: ArgumentCondition[]
  repeat: boolean
  /** Set for `limit` only. */
  per_minute: number | null
}

export interface RuleTerms extends RuleClauses {
  agent_id: string | null
  source_id: string | null
}

/** The same text for two rules that say the same, whatever the order of their conditions. */
export function ruleKey(rule: RuleTerms): string {
  const argumentKeys = rule.arguments.map(({ pointer, glob }) => JSON.stringify([pointer, glob]))
  return JSON.stringify([
    rule.action,
    rule.agent_id,
    rule.source_id,
    rule.tool,
    RULE_EFFECTS.filter((effect) => rule.effects.includes(effect)),
    [...new Set(argumentKeys)].toSorted(),
    rule.repeat,
    rule.per_minute,
  ])
}

/** Whether it holds or denies every repeat by the Agents that it binds. */
export function stopsEveryRepeat(rule: RuleTerms): boolean {
  const { action, repeat, source_id, tool, effects } = rule
  const isNarrowed = (source_id ?? tool) !== null || effects.length + rule.arguments.length > 0
  return repeat && action !== 'limit' && !isNarrowed
}

const NO_CONDITIONS = { tool: null, effects: [], arguments: [], repeat: false, per_minute: null }

export interface RulePreset {
  label: string
  meaning: string
  /** Given to `rules.add` with an Agent. */
  rule: RuleClauses
}

export const RULE_PRESETS = {
  ask_before_changes: {
    label: 'Ask before changes',
    meaning: 'Holds every Call that may do more than read, until you answer.',
    rule: { ...NO_CONDITIONS, action: 'ask', effects: ['changes'] },
  },
  ask_before_repeat: {
    label: 'Ask before repeating an unknown Call',
    meaning: 'Holds a Call that repeats one whose Outcome is unknown, since that one may have run.',
    rule: { ...NO_CONDITIONS, action: 'ask', repeat: true },
  },
  runaway_limit: {
    label: 'Stop runaway loops',
    meaning: 'Blocks Calls beyond 120 a minute, and tells the Agent when to try again.',
    rule: { ...NO_CONDITIONS, action: 'limit', per_minute: 120 },
  },
} satisfies Record<string, RulePreset>

/** The rule that a preset is for this Agent or, with null, for all, if it is set. */
export function presetRule<Rule extends RuleTerms>(
  rules: readonly Rule[],
  preset: RulePreset,
  agentId: string | null,
): Rule | undefined {
  const key = ruleKey({ ...preset.rule, agent_id: agentId, source_id: null })
  return rules.find((rule) => ruleKey(rule) === key)
}
