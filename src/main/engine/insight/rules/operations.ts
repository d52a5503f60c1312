import type { Handlers } from '../../../../shared/contract/index.ts'
import type { ruleContract, RuleInput } from '../../../../shared/contract/rules.ts'
import type { RuleTerms } from '../../../../shared/rules.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import type { Rules } from '../../tenant/rules/rules.ts'
import type { Sources } from '../../tenant/sources/sources.ts'

interface RuleDeps {
  agents: Agents
  catalog: Catalog
  sources: Sources
  rules: Rules
}

export function ruleOperations(
  deps: RuleDeps,
): Omit<Handlers<typeof ruleContract>, 'rules.try' | 'rules.bearing'> {
  const { agents, rules, sources } = deps

  function termsOf({ agent, source, ...clauses }: RuleInput): RuleTerms {
    return {
      ...clauses,
      agent_id: agent ? agents.find(agent).id : null,
      source_id: source ? sources.find(source).id : null,
    }
  }

  return {
    'rules.list'({ agent }) {
      const id = agent === undefined ? undefined : agents.find(agent).id
      const binding = rules.all().filter(({ agent_id }) => !id || (agent_id ?? id) === id)
      return { rules: binding.map((rule) => rules.view(rule)) }
    },

    'rules.add'({ replace, ...input }) {
      const [rule] = rules.change(
        [termsOf(input)],
        replace === undefined ? [] : [rules.find(replace)],
      )
      return rules.view(rules.find(rule?.id ?? ''))
    },

    'rules.remove'({ id }) {
      rules.change([], [rules.find(id)])
      return {}
    },
  }
}
