import { existsSync, realpathSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { CLIENT_IDS, type ClientId } from '../../../../../shared/client-ids.ts'
import type { Client, ClientFault } from '../../../../../shared/contract/clients.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { timestamp } from '../../../../../shared/time.ts'
import type { AgentRecord } from '../../../tenant/agents/rows.ts'
import { CLIENTS, OWN_ENTRY } from '../known/clients.ts'
import { seemsInstalled, userFileOf } from '../known/files.ts'
import type { Machine } from '../known/machine.ts'
import { allEntriesOf, parseFile, type ConfigEntry } from '../read/entries.ts'
import { liveAgent } from './client-agent.ts'
import { shapeOf } from './client-file.ts'
import type { ConnectDeps } from './deps.ts'
import { gatewayUrl } from './own-entry.ts'
import { readSetups, type FileEdit, type Setup } from './setups.ts'

const EDITED: ClientFault = {
  code: 'entry_edited',
  message: `Its entry "${OWN_ENTRY}" was edited, and is no longer the one that leads to its Agent.`,
}

function ownEntryIn(machine: Machine, client: ClientId, path: string): ConfigEntry | undefined {
  if (!existsSync(path)) return undefined
  return allEntriesOf(machine, { path, client }, parseFile(path)).find(
    ({ name, root }) => name === OWN_ENTRY && String(root) === shapeOf(client, path).root,
  )
}

function routeFault(deps: ConnectDeps, target: Target, edit: FileEdit): ClientFault | undefined {
  if (target.type === 'http') {
    const ours = new URL(gatewayUrl(deps))
    const its = URL.parse(target.url.replace('//localhost:', `//${ours.hostname}:`))
    if (its?.hostname !== ours.hostname || its.pathname !== ours.pathname) return EDITED
    if (its.origin === ours.origin) return undefined
    const message = `Its entry names port ${its.port}, but the gateway is now on port ${ours.port}.`
    return { code: 'port_changed', message }
  }
  const words = [target.command, ...target.args]
  const isOurs = edit.launch ? isDeepStrictEqual(words, edit.launch) : words.at(-1) === 'bridge'
  const { TOOLWATCH_HOME: home = '' } = target.env
  if (!isOurs || !existsSync(home) || realpathSync(home) !== realpathSync(deps.home)) return EDITED
  // Only Electron can look inside the app's archive.
  const paths = words.map((word) => word.replace(/(?<=\.asar)[\\/].*/, ''))
  const gone = paths.find((path) => isAbsolute(path) && !existsSync(path))
  if (gone === undefined) return undefined
  return { code: 'moved', message: `Its entry starts ${gone}, which is no longer there.` }
}

function tokenOf(target: Target): string {
  if (target.type === 'stdio') return target.env.TOOLWATCH_TOKEN ?? ''
  return target.auth.mode === 'bearer' ? target.auth.token : ''
}

/** Why the entry in the client's file would not reach its Agent now. */
function entryFault(
  deps: ConnectDeps,
  entry: ConfigEntry | undefined,
  edit: FileEdit,
  agent: AgentRecord | undefined,
): ClientFault | undefined {
  if (!entry) {
    return {
      code: 'entry_removed',
      message: `The entry "${OWN_ENTRY}" is no longer in its config.`,
    }
  }
  if (!agent) {
    return { code: 'agent_removed', message: 'The token in its config belongs to no Agent.' }
  }
  if (entry.options.enabled === false) {
    return { code: 'entry_disabled', message: `The client has switched "${OWN_ENTRY}" off.` }
  }
  if (!entry.target) return EDITED
  const holder = deps.agents.byToken(tokenOf(entry.target))
  if (holder === agent) return routeFault(deps, entry.target, edit)
  if (holder || !tokenOf(entry.target).startsWith('twa_')) return EDITED
  const message = `The token in its config is no longer that of the Agent "${agent.name}".`
  return { code: 'token_replaced', message }
}

function stateOf(
  deps: ConnectDeps,
  machine: Machine,
  client: ClientId,
  { edit, agent: link }: Partial<Setup> = {},
): Client['set_up'] {
  if (!edit) return null
  const agent = liveAgent(deps, link?.id)
  let fault: ClientFault | undefined
  try {
    fault = entryFault(deps, ownEntryIn(machine, client, edit.file), edit, agent)
  } catch (error) {
    if (!(error instanceof ToolwatchError)) throw error
    fault = { code: 'unreadable', message: error.message }
  }
  const seenAt = agent?.lastSeenAt ?? null
  return {
    agent_id: agent?.id ?? null,
    http: edit.http,
    at: timestamp(edit.at),
    last_request_at: seenAt !== null && seenAt >= edit.at ? timestamp(seenAt) : null,
    fault: fault ?? null,
  }
}

/** A client's state is read from its file each time, since anyone may change that. */
export function listClients(deps: ConnectDeps, machine: Machine): Client[] {
  const setups = readSetups(deps)
  return CLIENT_IDS.map((id) => ({
    id,
    name: CLIENTS[id].name,
    found: seemsInstalled(machine, id),
    file: setups[id]?.edit?.file ?? userFileOf(machine, id),
    supports_http: CLIENTS[id].http !== undefined,
    set_up: stateOf(deps, machine, id, setups[id]),
  }))
}
