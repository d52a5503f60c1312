import type { ClientId } from '../../../../../shared/client-ids.ts'
import type { ConnectPlan } from '../../../../../shared/contract/clients.ts'
import type { ParsedInput } from '../../../../../shared/contract/index.ts'
import { CLIENTS } from '../known/clients.ts'
import { userFileOf } from '../known/files.ts'
import type { Machine } from '../known/machine.ts'
import { snippetOf, type Change } from '../write/config-edit.ts'
import { readOriginal, shapeOf } from './client-file.ts'
import type { ConnectDeps } from './deps.ts'
import { ownEntry, type EntryFor } from './own-entry.ts'
import { readCuts, setupOf, type Setup } from './setups.ts'
import { survey, type Surveyed } from './survey.ts'

export const MASKED_TOKEN = '‹token›'

export interface Plan {
  client: ClientId
  path: string
  entryFor: EntryFor
  servers: Surveyed[]
  /** Connecting again starts from the file as it was before the earlier set-up. */
  earlier: Setup | undefined
  earlierChange: Change | undefined
  /** The entries that the earlier set-up took out. */
  alreadyOut: string[]
}

export async function planConnect(
  deps: ConnectDeps,
  machine: Machine,
  { client, http }: ParsedInput<'clients.previewConnect'>,
): Promise<Plan> {
  const entryFor = await ownEntry(deps, client, http)
  const earlier = setupOf(deps, client)
  const path = earlier?.file ?? userFileOf(machine, client)
  const earlierChange = earlier && {
    scaffold: earlier.scaffold,
    cuts: (await readCuts(deps, earlier.kept)) ?? [],
  }
  const { text, restored } = readOriginal(client, path, earlierChange)
  const servers = await survey(deps, machine, client, { path, text, restored })
  return { client, path, entryFor, servers, earlier, earlierChange, alreadyOut: restored }
}

export function describePlan(
  { client, path, entryFor, servers, alreadyOut }: Plan,
  { token = MASKED_TOKEN, out = alreadyOut } = {},
): ConnectPlan {
  return {
    client,
    client_name: CLIENTS[client].name,
    file: path,
    snippet: snippetOf(shapeOf(client, path), entryFor(token)),
    servers: servers.map(({ row, inOurFile }) => ({
      ...row,
      taken_out: inOurFile && out.includes(row.name),
    })),
  }
}
