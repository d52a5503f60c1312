import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { Output, ParsedInput } from '../../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { replaceFile } from '../../text-files.ts'
import type { Machine } from '../known/machine.ts'
import { writeEntry, type Change } from '../write/config-edit.ts'
import { addAgent, assignServers, findAgent, revoke } from './client-agent.ts'
import { changing, readOriginal, shapeOf } from './client-file.ts'
import type { ConnectDeps } from './deps.ts'
import { describePlan, MASKED_TOKEN, planConnect, type Plan } from './plan.ts'
import { dropCuts, keepCuts, recordSetup } from './setups.ts'

type Request = ParsedInput<'clients.connect'>
type Connected = Output<'clients.connect'>

/** From the file as it is now: a running client may write to it at any time. */
function edited(plan: Plan, token: string, out: string[]): { text: string; change: Change } {
  const { client, path, earlierChange, entryFor } = plan
  const original = readOriginal(client, path, earlierChange)
  const { text, change } = changing(path, () =>
    writeEntry(original.text, shapeOf(client, path), entryFor(token), out),
  )
  return { text: original.mark + text, change }
}

/** The Agent with a new token, and the client's servers assigned. */
async function prepareAgent(
  deps: ConnectDeps,
  { client, servers }: Plan,
  existing: string | undefined,
): Promise<Output<'agents.add'>> {
  if (existing !== undefined) await deps.invoke('agents.update', { agent: existing, client })
  const agent = await (existing === undefined
    ? addAgent(deps, client)
    : deps.invoke('agents.rotate', { agent: existing }))
  await assignServers(deps, agent, servers)
  return agent
}

async function write(deps: ConnectDeps, plan: Plan, request: Request): Promise<Connected> {
  const { client, path, earlier } = plan
  const leaving = plan.servers.filter(({ row, inOurFile, alreadyOut }) =>
    request.take_out ? inOurFile && row.stays_because === null : row.assigned && alreadyOut,
  )
  const out = leaving.map(({ row }) => row.name)
  const { change } = edited(plan, MASKED_TOKEN, out)
  const targets = new Map(leaving.map(({ entry }) => [entry.name, entry.target]))
  const existing = request.agent ?? (await findAgent(deps, earlier?.agentId))?.id

  // All that an undo needs is safe before the file loses anything.
  const kept = await keepCuts(deps, change.cuts, targets)
  let agent: Output<'agents.add'> | undefined
  try {
    agent = await prepareAgent(deps, plan, existing)
    const final = edited(plan, agent.token, out)
    if (!isDeepStrictEqual(final.change, change)) {
      throw new ToolwatchError('unavailable', `${path} was changed meanwhile. Try again.`)
    }
    recordSetup(deps, client, {
      file: path,
      http: request.http,
      at: deps.clock.now(),
      agentId: agent.id,
      madeAgent: agent.id === earlier?.agentId ? earlier.madeAgent : existing === undefined,
      madeFile: earlier?.madeFile === true || !existsSync(path),
      scaffold: change.scaffold,
      kept,
    })
    replaceFile(path, final.text)
  } catch (error) {
    recordSetup(deps, client, earlier)
    await dropCuts(deps, kept)
    if (agent && existing === undefined) await deps.invoke('agents.remove', { agent: agent.id })
    throw error
  }
  if (earlier && earlier.agentId !== agent.id) await revoke(deps, { ...earlier, madeAgent: false })
  await dropCuts(deps, earlier?.kept)
  return { ...describePlan(plan, { out }), agent_id: agent.id, agent_name: agent.name }
}

export async function connect(
  deps: ConnectDeps,
  machine: Machine,
  request: Request,
): Promise<Connected> {
  const plan = await planConnect(deps, machine, request)
  if (!request.print) return write(deps, plan, request)
  const { id, name, token } = await prepareAgent(deps, plan, request.agent)
  return { ...describePlan(plan, { token }), agent_id: id, agent_name: name }
}
