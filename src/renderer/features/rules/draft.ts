import type { Input } from '../../../shared/contract/index.ts'
import type { Rule } from '../../../shared/contract/rules.ts'
import { RULE_PRESETS, type RuleClauses } from '../../../shared/rules.ts'

/** A rule as its fields hold it. Empty text is no condition. */
export interface RuleDraft extends Omit<RuleClauses, 'tool' | 'per_minute'> {
  agent: string
  source: string
  tool: string
  /** Kept while another action is chosen. */
  perMinute: number | string
}

export const BLANK: RuleDraft = {
  action: 'ask',
  agent: '',
  source: '',
  tool: '',
  effects: [],
  arguments: [],
  repeat: false,
  perMinute: RULE_PRESETS.runaway_limit.rule.per_minute,
}

export function draftOf(rule: Rule): RuleDraft {
  return {
    action: rule.action,
    agent: rule.agent_id ?? '',
    source: rule.source_id ?? '',
    tool: rule.tool ?? '',
    effects: rule.effects,
    arguments: rule.arguments,
    repeat: rule.repeat,
    perMinute: rule.per_minute ?? BLANK.perMinute,
  }
}

export type Terms = RuleClauses & Pick<Input<'rules.add'>, 'agent' | 'source'>

export function termsOf({ agent, source, tool, perMinute, ...draft }: RuleDraft): Terms {
  return {
    ...draft,
    agent: agent || null,
    source: source || null,
    // A space that came with a pasted name would leave a rule that matches nothing.
    tool: tool.trim() || null,
    arguments: draft.arguments
      .map(({ pointer, glob }) => ({ pointer: pointer.trim(), glob }))
      .filter(({ pointer, glob }) => pointer + glob !== ''),
    per_minute: draft.action === 'limit' ? Number(perMinute) : null,
  }
}
