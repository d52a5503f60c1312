import { setImmediate } from 'node:timers/promises'
import type { ClientId } from '../../../../../shared/client-ids.ts'
import type { ClientServer } from '../../../../../shared/contract/clients.ts'
import type { Source } from '../../../../../shared/contract/sources.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { CLIENTS, OWN_ENTRY } from '../known/clients.ts'
import { filesOf } from '../known/files.ts'
import type { Machine } from '../known/machine.ts'
import { loadPairing, type Paired } from '../pairing/pairing.ts'
import { entriesOf, parseFile, type ConfigEntry } from '../read/entries.ts'
import type { Standing } from './client-agent.ts'
import type { ConnectDeps } from './deps.ts'
import { verdictOn, verdictWithoutSource } from './verdict.ts'

/** One of the client's servers, and what `connect` would do with it. */
export interface Surveyed {
  entry: ConfigEntry
  inOurFile: boolean
  /** An earlier set-up took it out of the file. */
  alreadyOut: boolean
  /**
   * Only an undo gives the client back its direct way to a server that Toolwatch knows of, since
   * that would pass by whatever the user has blocked, switched off or deleted here.
   */
  staysOut: boolean
  row: ClientServer
  /** Native names. */
  toolsOff: string[]
}

type Placed = Pick<Surveyed, 'entry' | 'inOurFile' | 'alreadyOut'>

/** The file that `connect` edits, as it was before any set-up. */
interface Original {
  path: string
  text: string
  restored: string[]
}

function entriesElsewhere(machine: Machine, client: ClientId, ourFile: string): ConfigEntry[] {
  return filesOf(machine, client)
    .filter(({ path }) => path !== ourFile)
    .flatMap((file) => {
      try {
        return entriesOf(machine, file, parseFile(file.path))
      } catch (error) {
        // Import reports a broken file. Here it only means that there is less to assign.
        if (error instanceof ToolwatchError) return []
        throw error
      }
    })
}

/** Names and losses are known only after a Check, which an import does not wait for. */
async function checked(deps: ConnectDeps, source: Source | undefined): Promise<Source | undefined> {
  if (!source?.enabled || source.last_check) return source
  await deps.invoke('sources.check', { source: source.source_id })
  return deps.invoke('sources.get', { source: source.source_id })
}

async function surveyOne(
  deps: ConnectDeps,
  client: ClientId,
  placed: Placed & Paired,
  standing: Standing,
): Promise<Surveyed> {
  const { entry, inOurFile, alreadyOut, source, wasDeleted } = placed
  const { assigned, staysBecause } = source
    ? verdictOn(placed, source, standing)
    : verdictWithoutSource(entry, placed)
  const sourceId = source?.source_id
  const tools = assigned ? (await deps.invoke('tools.list', { source: sourceId })).tools : []
  const unlisted = tools.filter((tool) => entry.toolsOn?.includes(tool.native_tool_name) === false)
  const off = new Set([...entry.toolsOff, ...unlisted.map((tool) => tool.native_tool_name)])
  const switchedOff = standing.switchedOff.get(sourceId ?? '')
  const prefix = (server: string): string =>
    CLIENTS[client].toolPrefix?.split('*').join(server) ?? ''
  const row: ClientServer = {
    name: entry.name,
    source_id: sourceId ?? null,
    assigned,
    stays_because: staysBecause,
    taken_out: false,
    tools: tools
      .filter(({ native_tool_name: name }) => !off.has(name) && !switchedOff?.has(name))
      .map(({ native_tool_name: native, model_tool_name: model }) => ({
        old_name: prefix(entry.name) + native,
        new_name: model && prefix(OWN_ENTRY) + model,
      })),
  }
  const staysOut = alreadyOut && (source !== undefined || wasDeleted === true)
  return { entry, inOurFile, alreadyOut, staysOut, row, toolsOff: [...off] }
}

/**
 * Yields after each entry, so that a long list does not hold up Calls. The Agent's standing is read
 * only after the Checks, which can take minutes.
 */
export async function survey(
  deps: ConnectDeps,
  machine: Machine,
  client: ClientId,
  { path, text, restored }: Original,
  readStanding: () => Standing,
): Promise<{ servers: Surveyed[]; standing: Standing }> {
  const pairing = await loadPairing(deps, machine.home)
  const entries = [
    ...entriesOf(machine, { path, client }, parseFile(path, text)),
    ...entriesElsewhere(machine, client, path),
  ]
  const ourRoot = String(CLIENTS[client].roots[0])
  const placed = entries.map((entry): Placed => {
    const inOurFile = entry.file?.path === path && String(entry.root) === ourRoot
    return { entry, inOurFile, alreadyOut: inOurFile && restored.includes(entry.name) }
  })
  const kept = new Set(placed.flatMap(({ entry, alreadyOut }) => (alreadyOut ? [entry] : [])))
  const pairs = await pairing.pair(entries, (entry) => kept.has(entry))
  const paired = placed.map((one): Placed & Paired => ({ ...one, ...pairs.get(one.entry) }))
  await Promise.all(paired.map(async (one) => (one.source = await checked(deps, one.source))))
  const standing = readStanding()
  const servers: Surveyed[] = []
  for (const one of paired)
    servers.push(await setImmediate(await surveyOne(deps, client, one, standing)))
  return { servers, standing }
}
