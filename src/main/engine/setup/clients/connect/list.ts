import { CLIENT_IDS } from '../../../../../shared/client-ids.ts'
import type { Client } from '../../../../../shared/contract/clients.ts'
import { timestamp } from '../../../../../shared/time.ts'
import { CLIENTS } from '../known/clients.ts'
import { seemsInstalled, userFileOf } from '../known/files.ts'
import type { Machine } from '../known/machine.ts'
import type { ConnectDeps } from './deps.ts'
import { setupOf } from './setups.ts'

export async function listClients(deps: ConnectDeps, machine: Machine): Promise<Client[]> {
  const live = new Set((await deps.invoke('agents.list', {})).agents.map(({ id }) => id))
  return CLIENT_IDS.map((id) => {
    const setup = setupOf(deps, id)
    const setUp = setup && {
      agent_id: live.has(setup.agentId) ? setup.agentId : null,
      http: setup.http,
      at: timestamp(setup.at),
    }
    return {
      id,
      name: CLIENTS[id].name,
      found: seemsInstalled(machine, id),
      file: setup?.file ?? userFileOf(machine, id),
      supports_http: CLIENTS[id].http !== undefined,
      set_up: setUp ?? null,
    }
  })
}
