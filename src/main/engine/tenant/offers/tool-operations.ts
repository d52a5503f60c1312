import type { Handlers } from '../../../../shared/contract/index.ts'
import type { toolContract } from '../../../../shared/contract/tools.ts'
import { obstacleTo } from '../../../../shared/tool-states.ts'
import type { CatalogEntry } from '../catalog/catalog.ts'
import { pageOf, toolState } from '../catalog/view.ts'
import { isFresh } from '../sources/freshness.ts'
import type { OfferedDeps } from './agent-operations.ts'
import { itemOperations } from './item-operations.ts'
import { fullToolView, sessionOnlyTools, withSessionTools } from './shown-tools.ts'
import { stateFilter, type StateFilterDeps } from './state-filter.ts'

/** A strict Source's Tool that is only for its App has no reason, yet neither endpoint offers it. */
function isCompatible(tool: CatalogEntry): boolean {
  return tool.reasons.length === 0 && !obstacleTo(tool, true)
}

export function catalogOperations(
  deps: OfferedDeps & StateFilterDeps,
): Handlers<typeof toolContract> {
  const { agents, catalog, clock, offers, sources } = deps

  function offeredTo(reference: string): readonly CatalogEntry[] {
    const agent = agents.find(reference)
    const ofSessions = sessionOnlyTools(catalog, offers.sourcesOf(agent)).filter(
      (tool) => !offers.withheldBecause(agent, tool, clock.now(), true),
    )
    return withSessionTools(offers.offeredAnywhere(agent), ofSessions)
  }

  return {
    ...itemOperations(deps),

    'tools.list'({
      source,
      agent,
      query,
      freshness,
      state,
      waits_for_client,
      compatible,
      ...page
    }) {
      const only = source === undefined ? undefined : sources.find(source)
      const now = clock.now()
      const isWanted = stateFilter(deps, { state, waits_for_client })
      const candidates = agent === undefined ? catalog.all(only && [only]) : offeredTo(agent)
      const filtered = candidates.filter(
        (tool) =>
          (!only || tool.source === only) &&
          (!freshness || isFresh(now, tool.source.observed) === (freshness === 'active')) &&
          isWanted(tool.source, () => toolState(deps.approvals, tool, now)) &&
          (compatible === undefined || isCompatible(tool) === compatible),
      )
      const found = catalog.matching(filtered, query)
      return {
        tools: pageOf(found, page).map((tool) => fullToolView(deps, tool, now)),
        total: found.length,
      }
    },

    'tools.get'({ source, native_tool_name }) {
      const tool = catalog.find(sources.find(source), native_tool_name)
      return {
        ...fullToolView(deps, tool, clock.now()),
        definition_json: catalog.definitions.json(tool.definitionId),
      }
    },
  }
}
