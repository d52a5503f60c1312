import { randomBytes } from 'node:crypto'
import type { Instant } from '../../../../shared/domain.ts'
import { RULE_EFFECTS, type RuleClauses, type RuleTerms } from '../../../../shared/rules.ts'
import type { RuleRow } from '../../base/store/history.ts'
import type { RuleRecord } from './matching.ts'

export function recordOf({ id, agent_id, source_id, clauses_json, since }: RuleRow): RuleRecord {
  return { id, agent_id, source_id, ...(JSON.parse(clauses_json) as RuleClauses), createdAt: since }
}

/** With a new id. */
export function rowOf(terms: RuleTerms, since: Instant): RuleRow {
  const { action, tool, repeat, per_minute } = terms
  return {
    id: randomBytes(6).toString('hex'),
    agent_id: terms.agent_id,
    source_id: terms.source_id,
    since,
    clauses_json: JSON.stringify({
      action,
      tool,
      effects: RULE_EFFECTS.filter((effect) => terms.effects.includes(effect)),
      arguments: terms.arguments.map(({ pointer, glob }) => ({ pointer, glob })),
      repeat,
      per_minute,
    }),
  }
}
