import type { Handlers } from '../../../../shared/contract/index.ts'
import type { toolContract } from '../../../../shared/contract/tools.ts'
import { pageOf, toolState, toolView } from '../catalog/view.ts'
import { isFresh } from '../sources/freshness.ts'
import type { OfferedDeps } from './agent-operations.ts'

export function catalogOperations(deps: OfferedDeps): Handlers<typeof toolContract> {
  const { agents, catalog, clock, offers, sources } = deps
  return {
    'tools.list'({ source, agent, query, freshness, state, compatible, ...page }) {
      const only = source === undefined ? undefined : sources.find(source)
      const now = clock.now()
      const candidates =
        agent === undefined ? catalog.all(only && [only]) : offers.offered(agents.find(agent)).tools
      const filtered = candidates.filter(
        (tool) =>
          (!only || tool.source === only) &&
          (!freshness || isFresh(now, tool.source.observed) === (freshness === 'active')) &&
          (!state || toolState(deps.approvals, tool, now) === state) &&
          (compatible === undefined || (tool.reasons.length === 0) === compatible),
      )
      const found = catalog.matching(filtered, query)
      return {
        tools: pageOf(found, page).map((tool) => toolView(deps, tool, now)),
        total: found.length,
      }
    },

    'tools.get'({ source, native_tool_name }) {
      const tool = catalog.find(sources.find(source), native_tool_name)
      return {
        ...toolView(deps, tool, clock.now()),
        definition_json: catalog.definitions.json(tool.definitionId),
      }
    },
  }
}
