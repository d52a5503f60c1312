import type { Handlers } from '../../../../shared/contract/index.ts'
import type { ruleContract, RuleBearing, RuleInput } from '../../../../shared/contract/rules.ts'
import type { RuleTerms } from '../../../../shared/rules.ts'
import { mapInSlices, turns } from '../../base/pacing.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import type { Offers } from '../../tenant/offers/offers.ts'
import { sessionOnlyTools } from '../../tenant/offers/shown-tools.ts'
import type { ToolRules } from '../../tenant/rules/matching.ts'
import { assertRateFits } from '../../tenant/rules/rules.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { TrialDeps } from './recorded.ts'
import { tryRule } from './trial.ts'

interface RuleDeps extends TrialDeps {
  agents: Agents
  catalog: Catalog
  offers: Offers
  sources: Sources
}

/** Or the answer would grow with Tools times rules. */
const SHOWN_PER_ACTION = 10

function foremost({ all, always }: ToolRules): RuleBearing['rules'] {
  const sure = new Set(always)
  const byAction = Map.groupBy(sure.union(new Set(all)), ({ action }) => action)
  return [...byAction.values()]
    .flatMap((some) => some.slice(0, SHOWN_PER_ACTION))
    .map((rule) => ({ id: rule.id, action: rule.action, always: sure.has(rule) }))
}

export function ruleOperations(deps: RuleDeps): Handlers<typeof ruleContract> {
  const { agents, catalog, offers, rules, sources } = deps
  // An editor asks at each key. Side by side, the trials' slices would add up and hold Calls back.
  const inTurn = turns()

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
      const replaced = replace === undefined ? [] : [rules.find(replace)]
      return rules.view(rules.add(termsOf(input), replaced))
    },

    'rules.remove'({ id }) {
      const rule = rules.find(id)
      rules.change([], [rule])
      return rules.view(rule)
    },

    'rules.try'({ since, limit, newest, ...input }, abandoned) {
      if (input.per_minute !== null) assertRateFits(input)
      const terms = termsOf(input)
      return inTurn(() => tryRule(deps, terms, { since, limit, newest }, abandoned))
    },

    async 'rules.bearing'(input) {
      const agent = input.agent === undefined ? undefined : agents.find(input.agent)
      const asked = input.rule === undefined ? rules.all() : [rules.find(input.rule)]
      if (asked.length === 0) return { tools: [] }
      const held = agent ? offers.sourcesOf(agent) : sources.all()
      const set = rules.setOf(asked)
      const tools = await mapInSlices(
        [...catalog.all(held), ...sessionOnlyTools(catalog, held)],
        (tool): RuleBearing => ({
          source_id: tool.source.id,
          native_tool_name: tool.nativeName,
          rules: foremost(set.select(tool, agent?.id)),
        }),
      )
      return { tools: tools.filter((tool) => tool.rules.length > 0) }
    },
  }
}
