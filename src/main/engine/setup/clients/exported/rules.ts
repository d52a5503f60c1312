import type { ExportedRule } from '../../../../../shared/contract/backup.ts'
import { ruleKey, type RuleTerms } from '../../../../../shared/rules.ts'
import { ruleSentence } from '../../../../../shared/words/rules.ts'
import type { RuleRecord } from '../../../tenant/rules/matching.ts'
import type { Rules } from '../../../tenant/rules/rules.ts'
import type { UserHome } from './home.ts'

/** What the names in an export mean here. Undefined: nothing has that name. */
export interface Ids {
  agent: (name: string) => string | undefined
  source: (name: string) => string | undefined
}

/** Undefined when its Agent or Source is not here. Without that condition it would be another rule. */
export function termsOf(
  { agent, source, ...clauses }: ExportedRule,
  ids: Ids,
): RuleTerms | undefined {
  const agentId = agent === null ? null : ids.agent(agent)
  const sourceId = source === null ? null : ids.source(source)
  if (agentId === undefined || sourceId === undefined) return undefined
  return { ...clauses, agent_id: agentId, source_id: sourceId }
}

export function sentenceOf({ agent, source, ...clauses }: ExportedRule): string {
  return ruleSentence({ ...clauses, agent_name: agent, source_name: source })
}

/** Equal for a rule of an export and the rule here that says the same. */
export function keyOf(terms: RuleTerms, home: UserHome): string {
  return ruleKey(home.portable(terms))
}

export function rulesByKey(rules: Rules, home: UserHome): Map<string, RuleRecord[]> {
  return Map.groupBy(rules.all(), (rule) => keyOf(rules.view(rule), home))
}
