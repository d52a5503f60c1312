import { z } from 'zod'
import type { JsonObject } from '../../../../../mcp/json.ts'
import { exportedConnection, exportedSettings } from '../../../../../shared/contract/backup.ts'
import type { ExportedSettings } from '../../../../../shared/contract/backup.ts'
import type { ImportResult } from '../../../../../shared/contract/clients.ts'
import { messageOf, ToolwatchError } from '../../../../../shared/errors.ts'
import { valueAt } from '../read/config-text.ts'
import { describeIssues } from '../read/entry-fields.ts'
import { blankServer, type Server } from '../read/server.ts'
import type { ImportDeps } from './deps.ts'

export type Extras = Pick<ExportedSettings, 'settings' | 'agents'>

function readConnection(entry: unknown): Server {
  const { data, error } = exportedConnection.safeParse(entry)
  if (!data) {
    const name = valueAt(entry, ['name'])
    return { ...blankServer(typeof name === 'string' ? name : ''), problems: describeIssues(error) }
  }
  const {
    name,
    target,
    inputs,
    awaiting_review: withheld,
    approved,
    approved_items,
    ...options
  } = data
  return {
    ...blankServer(name),
    target,
    options,
    withheld,
    approved: approved && { tools: approved, items: approved_items },
    missing: inputs.map(({ variable, label, doubtful }) => ({
      variable,
      label,
      secret: !doubtful,
    })),
  }
}

export function readExport(config: JsonObject): { entries: Server[]; extras: Extras } {
  const lenient = exportedSettings.extend({ connections: z.array(z.unknown()) })
  const { data, error } = lenient.safeParse(config)
  if (data) return { entries: data.connections.map(readConnection), extras: data }
  const causes = describeIssues(error).join(' ')
  throw new ToolwatchError('invalid_input', `The export cannot be read. ${causes}`)
}

async function addAgent(
  deps: ImportDeps,
  { name, client, search_mode, sources }: Extras['agents'][number],
  sourceIds: Map<string, string>,
): Promise<void> {
  const { id: agent } = await deps.invoke('agents.add', { name, client: client ?? undefined })
  if (search_mode) await deps.invoke('agents.update', { agent, search_mode })
  for (const { name: sourceName, tools_off } of sources) {
    const source = sourceIds.get(sourceName)
    if (source === undefined) continue
    await deps.invoke('agents.assign', { agent, sources: [source] })
    for (const tool of tools_off) {
      await deps.invoke('agents.switchTool', { agent, source, tool, on: false })
    }
  }
}

type ExtrasResult = Pick<ImportResult, 'notes' | 'settings' | 'settings_applied'>

export const NO_EXTRAS: ExtrasResult = { notes: [], settings: [], settings_applied: false }

/**
 * Says what the export would change, and with `apply` changes it. An Agent that exists is left as
 * it is, and so are the settings unless they are asked for. `sourceIds` is by the export's names.
 */
export async function importExtras(
  deps: ImportDeps,
  extras: Extras,
  apply?: { settings: boolean; sourceIds: Map<string, string> },
): Promise<ExtrasResult> {
  const existing = (await deps.invoke('agents.list', {})).agents
  const taken = new Set(existing.map(({ name }) => name.toLowerCase()))
  const agents = extras.agents.filter(({ name }) => !taken.has(name.toLowerCase()))
  const current = new Map(Object.entries(deps.settings.get()))
  const settings = Object.entries(extras.settings)
    .map(([name, to]) => ({ name, from: current.get(name) ?? null, to }))
    .filter(({ from, to }) => from !== to)
  const names = agents.map(({ name }) => name).join(', ')
  const notes = names
    ? [`Agents: ${names}. An export holds no tokens: rotate each one to get its own.`]
    : []
  if (!apply) return { notes, settings, settings_applied: false }

  const note = (what: string) => (error: unknown) => void notes.push(`${what}: ${messageOf(error)}`)
  for (const agent of agents) {
    await addAgent(deps, agent, apply.sourceIds).catch(note(`Agent ${agent.name} was not imported`))
  }
  const changes = Object.fromEntries(settings.map(({ name, to }) => [name, to]))
  const updated =
    apply.settings &&
    settings.length > 0 &&
    (await deps.invoke('settings.update', changes).catch(note('The settings were not imported')))
  return { notes, settings, settings_applied: Boolean(updated) }
}
