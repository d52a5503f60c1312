import type { ClientId } from '../../../../../shared/client-ids.ts'
import type { ConnectPlan } from '../../../../../shared/contract/clients.ts'
import type { ParsedInput } from '../../../../../shared/contract/index.ts'
import { CLIENTS } from '../known/clients.ts'
import { userFileOf } from '../known/files.ts'
import type { Machine } from '../known/machine.ts'
import { snippetOf, type ConfigChange } from '../write/config-edit.ts'
import { standingOf, withdrawable, type Standing, type Wanted } from './client-agent.ts'
import { readOriginal, shapeOf } from './client-file.ts'
import { readCuts } from './cuts.ts'
import type { ConnectDeps } from './deps.ts'
import { ownEntry, type EntryFor } from './own-entry.ts'
import { readSetups, type FileEdit } from './setups.ts'
import { survey, type Surveyed } from './survey.ts'

export const MASKED_TOKEN = '‹token›'

type ConnectRequest = ParsedInput<'clients.previewConnect'> & { print?: boolean }

export interface Plan {
  client: ClientId
  path: string
  entryFor: EntryFor
  servers: Surveyed[]
  standing: Standing
  wanted: Wanted[]
  /** The Sources that an earlier set-up assigned, and that the client no longer has on. */
  withdrawn: { id: string; name: string }[]
  /** Connecting again starts from the file as it was before the earlier set-up. */
  earlier: FileEdit | undefined
  earlierChange: ConfigChange | undefined
  /** Entries that were taken out earlier are gone from the keychain. */
  lost: boolean
}

export async function planConnect(
  deps: ConnectDeps,
  machine: Machine,
  { client, http, agent, print }: ConnectRequest,
): Promise<Plan> {
  const entryFor = ownEntry(deps, client, http)
  const earlier = readSetups(deps)[client]?.edit
  const path = earlier?.file ?? userFileOf(machine, client)
  const cuts = earlier && (await readCuts(deps.keychain, earlier))
  const earlierChange = earlier && { scaffold: earlier.scaffold, cuts: cuts ?? [] }
  const lost = earlier !== undefined && (earlier.lost || !cuts)
  const { text, restored } = readOriginal(client, path, earlierChange)
  const chosen = agent === undefined ? undefined : deps.agents.find(agent)
  const { servers, standing } = await survey(deps, machine, client, { path, text, restored }, () =>
    standingOf(deps, client, chosen ?? (print ? 'new' : undefined)),
  )

  const wanted = servers.flatMap(
    ({ row: { assigned, source_id: sourceId }, entry, toolsOff, alreadyOut }) =>
      assigned && sourceId !== null
        ? [{ sourceId, toolsOff, toolsOn: entry.toolsOn, alreadyOut }]
        : [],
  )
  // A server whose entry was lost is missing from the file, but not because the user removed it.
  const isKnown = (id: string): boolean => !lost || servers.some(({ row }) => row.source_id === id)
  const withdrawn = [...withdrawable(deps, client, standing)]
    .filter((id) => isKnown(id) && !wanted.some(({ sourceId }) => sourceId === id))
    .map((id) => ({ id, name: deps.sources.get(id)?.name ?? id }))
  return {
    client,
    path,
    entryFor,
    servers,
    standing,
    wanted,
    withdrawn,
    earlier,
    earlierChange,
    lost,
  }
}

/** `leaving`: the entries that are out of the file. By default, those that stay out. */
export function describePlan(
  { client, path, entryFor, servers, withdrawn }: Plan,
  { token = MASKED_TOKEN, leaving = servers.filter(({ staysOut }) => staysOut) } = {},
): ConnectPlan {
  return {
    client,
    client_name: CLIENTS[client].name,
    file: path,
    snippet: snippetOf(shapeOf(client, path), entryFor(token)),
    servers: servers.map((server) => ({ ...server.row, taken_out: leaving.includes(server) })),
    unassigned: withdrawn.map(({ name }) => name),
  }
}
