import type { Agent, agentContract } from '../../../../shared/contract/agents.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { timestamp, timestampOrNull } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { Agents } from '../agents/agents.ts'
import type { AgentRecord } from '../agents/rows.ts'
import { pageOf, toolView, type ToolViewDeps } from '../catalog/view.ts'
import type { Sources } from '../sources/sources.ts'
import type { Offers } from './offers.ts'

export interface OfferedDeps extends ToolViewDeps {
  clock: Clock
  sources: Sources
  agents: Agents
  offers: Offers
}

function agentView({ offers }: OfferedDeps, agent: AgentRecord): Agent {
  return {
    id: agent.id,
    name: agent.name,
    source_ids: offers.sourcesOf(agent).map(({ id }) => id),
    client: agent.client,
    search_mode: agent.searchMode,
    offered_tool_count: offers.offered(agent).tools.length,
    created_at: timestamp(agent.createdAt),
    last_seen_at: timestampOrNull(agent.lastSeenAt),
  }
}

export function agentOperations(deps: OfferedDeps): Handlers<typeof agentContract> {
  const { agents, catalog, clock, offers, sources } = deps

  function changing(reference: string, change: (agent: AgentRecord) => void): Agent {
    const agent = agents.find(reference)
    change(agent)
    return agentView(deps, agent)
  }

  return {
    'agents.list': () => ({ agents: agents.all().map((agent) => agentView(deps, agent)) }),
    'agents.get': ({ agent }) => agentView(deps, agents.find(agent)),

    'agents.add'({ name, client = null, sources: references }) {
      const { agent, token } = agents.add(
        name,
        client,
        references.map((one) => sources.findLive(one)),
      )
      return { ...agentView(deps, agent), token }
    },

    'agents.rotate'(input) {
      const agent = agents.find(input.agent)
      const token = agents.rotate(agent)
      return { ...agentView(deps, agent), token }
    },

    'agents.update': ({ agent: reference, name, client, search_mode: searchMode }) =>
      changing(reference, (agent) => agents.update(agent, { name, client, searchMode })),
    'agents.assign': (input) =>
      changing(input.agent, (agent) =>
        agents.assign(
          agent,
          input.sources.map((one) => sources.findLive(one)),
        ),
      ),
    'agents.unassign': (input) =>
      changing(input.agent, (agent) =>
        agents.unassign(
          agent,
          input.sources.map((one) => sources.find(one)),
        ),
      ),
    'agents.remove': (input) => changing(input.agent, (agent) => agents.remove(agent)),

    'agents.switchTool': ({ agent: reference, tool, source, on }) =>
      changing(reference, (agent) => {
        const route =
          source === undefined
            ? (catalog.byModelName(tool) ?? offers.resolve(agent, tool))
            : { source: sources.find(source), nativeName: tool }
        if (!route) throw new ToolwatchError('not_found', `No Tool has the model name "${tool}".`)
        agents.switchTool(agent, route.source, route.nativeName, on)
      }),

    'agents.tools'({ agent: reference, query, ...page }) {
      const agent = agents.find(reference)
      const now = clock.now()
      const compatible = catalog
        .all(offers.sourcesOf(agent))
        .filter(({ reasons }) => reasons.length === 0)
      const found = catalog.matching(compatible, query)
      const tools = pageOf(found, page).map((tool) =>
        Object.assign(toolView(deps, tool, now), {
          switched_on: !agent.switchedOff.get(tool.source.id)?.has(tool.nativeName),
          withheld_because: offers.withheldBecause(agent, tool, now)?.reason ?? null,
        }),
      )
      return { tools, total: found.length }
    },
  }
}
