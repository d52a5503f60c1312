import { z } from 'zod'
import type { JsonObject } from '../../../../../mcp/json.ts'
import { exportedConnection, exportedSettings } from '../../../../../shared/contract/backup.ts'
import type { ExportedSettings } from '../../../../../shared/contract/backup.ts'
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
  const { name, target, inputs, awaiting_review: withheld, ...options } = data
  return {
    ...blankServer(name),
    target,
    options,
    withheld,
    missing: inputs.map(({ variable, label }) => ({ variable, label, secret: true })),
  }
}

export function readExport(config: JsonObject): { entries: Server[]; extras: Extras } {
  const lenient = exportedSettings.extend({ connections: z.array(z.unknown()) })
  const { data, error } = lenient.safeParse(config)
  if (data) return { entries: data.connections.map(readConnection), extras: data }
  const causes = describeIssues(error).join(' ')
  throw new ToolwatchError('invalid_input', `The export cannot be read. ${causes}`)
}

/** What the export would change: an Agent that exists is left as it is. */
export async function newExtras(deps: ImportDeps, extras: Extras): Promise<Extras> {
  const { agents } = await deps.invoke('agents.list', {})
  const taken = new Set(agents.map(({ name }) => name.toLowerCase()))
  const current: JsonObject = deps.settings.get()
  return {
    agents: extras.agents.filter(({ name }) => !taken.has(name.toLowerCase())),
    settings: Object.fromEntries(
      Object.entries(extras.settings).filter(([key, value]) => current[key] !== value),
    ),
  }
}

export function describeExtras({ agents, settings }: Extras): string[] {
  const changes = Object.entries(settings).map(([key, value]) => `${key} ${value}`)
  const names = agents.map(({ name }) => name)
  return [
    ...(changes.length > 0 ? [`Settings: ${changes.join(', ')}.`] : []),
    ...(names.length > 0
      ? [`Agents: ${names.join(', ')}. An export holds no tokens: rotate each one to get its own.`]
      : []),
  ]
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

/** `sourceIds` is by the names in the export. Gives a sentence for each part that failed. */
export async function applyExtras(
  deps: ImportDeps,
  { agents, settings }: Extras,
  sourceIds: Map<string, string>,
): Promise<string[]> {
  const failures: string[] = []
  const note = (what: string) => (error: unknown) => failures.push(`${what}: ${messageOf(error)}`)
  for (const agent of agents) {
    await addAgent(deps, agent, sourceIds).catch(note(`Agent ${agent.name} was not imported`))
  }
  await deps.invoke('settings.update', settings).catch(note('The settings were not imported'))
  return failures
}
