import type { Agent, agentContract } from '../../../../shared/contract/agents.ts'
import type { Handlers, Output } from '../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { timestamp, timestampOrNull } from '../../../../shared/time.ts'
import { obstacleTo } from '../../../../shared/tool-states.ts'
import type { Clock } from '../../base/clock.ts'
import type { Agents } from '../agents/agents.ts'
import type { AgentRecord } from '../agents/rows.ts'
import type { CatalogEntry } from '../catalog/catalog.ts'
import { pageOf } from '../catalog/view.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { Sources } from '../sources/sources.ts'
import type { NameChanges } from './name-changes.ts'
import type { Offers } from './offers.ts'
import {
  findListed,
  fullToolView,
  isInCatalog,
  sessionOnlyTools,
  type ShownToolDeps,
  withSessionTools,
} from './shown-tools.ts'

export interface OfferedDeps extends ShownToolDeps {
  clock: Clock
  sources: Sources
  agents: Agents
  offers: Offers
  nameChanges: NameChanges
}

function agentView({ offers }: OfferedDeps, agent: AgentRecord): Agent {
  return {
    id: agent.id,
    name: agent.name,
    source_ids: offers.sourcesOf(agent).map(({ id }) => id),
    client: agent.client,
    search_mode: agent.searchMode,
    offered_tool_count: offers.offeredAnywhere(agent).length,
    created_at: timestamp(agent.createdAt),
    last_seen_at: timestampOrNull(agent.lastSeenAt),
  }
}

export function agentOperations(deps: OfferedDeps): Handlers<typeof agentContract> {
  const { agents, catalog, clock, nameChanges, offers, sources } = deps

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

    'agents.switchTool'({ agent: reference, tool, source, on }) {
      const agent = agents.find(reference)
      const route =
        source === undefined
          ? (catalog.byModelName(tool) ?? offers.resolve(agent, tool))
          : { source: sources.find(source), nativeName: tool }
      if (!route) {
        const message = `No Tool has the model name "${tool}". For a native name, give its Source too.`
        throw new ToolwatchError('not_found', message)
      }
      agents.switchTool(agent, route.source, route.nativeName, on)
      const listed = findListed(catalog, route) !== undefined
      return { ...agentView(deps, agent), listed }
    },

    'agents.tools'({ agent: reference, query, ...page }) {
      const agent = agents.find(reference)
      const now = clock.now()
      const held = offers.sourcesOf(agent)
      const usable = withSessionTools(catalog.all(held), sessionOnlyTools(catalog, held)).filter(
        (tool) => !obstacleTo(tool, true),
      )
      const found = catalog.matching(usable, query)
      const tools = pageOf(found, page).map((tool) =>
        Object.assign(fullToolView(deps, tool, now), {
          switched_on: !agent.switchedOff.get(tool.source.id)?.has(tool.nativeName),
          withheld_because: offers.withheldBecause(agent, tool, now, true)?.reason ?? null,
          session_only: !isInCatalog(catalog, tool),
        }),
      )
      return { tools, total: found.length, other_switches: otherSwitches(agent, held, usable) }
    },

    'agents.nameChanges': ({ agent }) => ({ changes: nameChanges.of(agents.find(agent)) }),

    'agents.acknowledgeNames'({ agent: reference, new_names: names }) {
      const agent = agents.find(reference)
      const seen = names && new Set(names)
      const changes = nameChanges.of(agent).filter(({ new_name: name }) => seen?.has(name) ?? true)
      if (changes.length > 0) nameChanges.acknowledge(agent, changes)
      return { changes }
    },
  }
}

/** Without these, a switch on a Tool that only some sessions list could not be found again. */
function otherSwitches(
  agent: AgentRecord,
  held: readonly SourceRecord[],
  shown: readonly CatalogEntry[],
): Output<'agents.tools'>['other_switches'] {
  const others = new Map(held.map((source) => [source, new Set(agent.switchedOff.get(source.id))]))
  for (const { source, nativeName } of shown) others.get(source)?.delete(nativeName)
  return [...others].flatMap(([{ id, name }, names]) =>
    [...names].toSorted().map((it) => ({ source_id: id, source_name: name, native_tool_name: it })),
  )
}
