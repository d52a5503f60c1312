import type { ClientId } from '../../../../../shared/client-ids.ts'
import type { Agent } from '../../../../../shared/contract/agents.ts'
import { toolsOffAtImport } from '../../../tenant/agents/tools-off.ts'
import { FreeNames } from '../../../tenant/free-names.ts'
import { CLIENTS } from '../known/clients.ts'
import type { ConnectDeps } from './deps.ts'
import type { Setup } from './setups.ts'
import type { Surveyed } from './survey.ts'

export async function findAgent(
  deps: ConnectDeps,
  id: string | undefined,
): Promise<Agent | undefined> {
  return (await deps.invoke('agents.list', {})).agents.find((agent) => agent.id === id)
}

export async function addAgent(
  deps: ConnectDeps,
  client: ClientId,
): Promise<Agent & { token: string }> {
  const { agents } = await deps.invoke('agents.list', {})
  const name = new FreeNames(agents.map((agent) => agent.name)).take(CLIENTS[client].name)
  return deps.invoke('agents.add', { name, client })
}

/** Gives the Agent the client's servers, with the same Tools on as the client had. */
export async function assignServers(
  deps: ConnectDeps,
  agent: Agent,
  servers: Surveyed[],
): Promise<void> {
  const had = new Set(agent.source_ids)
  const wanted = servers.flatMap(({ row: { assigned, source_id: source }, toolsOff, alreadyOut }) =>
    // Once an entry is out of the client, its switches are those in Toolwatch.
    assigned && source !== null && !(alreadyOut && had.has(source)) ? [{ source, toolsOff }] : [],
  )
  const sources = wanted.map(({ source }) => source).filter((source) => !had.has(source))
  await deps.invoke('agents.assign', { agent: agent.id, sources })
  for (const { source, toolsOff } of wanted) {
    const offElsewhere = had.has(source) ? [] : toolsOffAtImport(deps.db, source)
    for (const tool of new Set([...toolsOff, ...offElsewhere])) {
      const on = !toolsOff.includes(tool)
      await deps.invoke('agents.switchTool', { agent: agent.id, source, tool, on })
    }
  }
}

/** Ends the token that a set-up wrote. */
export async function revoke(
  deps: ConnectDeps,
  { agentId: agent, madeAgent }: Setup,
): Promise<void> {
  if (!(await findAgent(deps, agent))) return
  await deps.invoke(madeAgent ? 'agents.remove' : 'agents.rotate', { agent })
}
