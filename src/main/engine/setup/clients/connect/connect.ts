import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { Output, ParsedInput } from '../../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { hashToken, newToken } from '../../../base/secrets/tokens.ts'
import type { AgentRecord } from '../../../tenant/agents/rows.ts'
import { replaceFile } from '../../text-files.ts'
import { OWN_ENTRY } from '../known/clients.ts'
import type { Machine } from '../known/machine.ts'
import { PairMemory } from '../pairing/memory.ts'
import { valueAt } from '../read/config-text.ts'
import { parseFile } from '../read/entries.ts'
import { writeEntry, type ConfigChange } from '../write/config-edit.ts'
import { addAgent, grantsFor, release } from './client-agent.ts'
import { changing, readOriginal, shapeOf } from './client-file.ts'
import { dropCuts, keepCuts } from './cuts.ts'
import type { ConnectDeps } from './deps.ts'
import { bridgeLaunch, withUsersFields } from './own-entry.ts'
import { describePlan, MASKED_TOKEN, planConnect, type Plan } from './plan.ts'
import { readSetups, recordSetup, type AgentLink, type FileEdit } from './setups.ts'

type ConnectInput = ParsedInput<'clients.connect'>
type Connected = Output<'clients.connect'>

/** From the file as it is now: a running client may write to it at any time. */
function edited(plan: Plan, token: string, out: string[]): { text: string; change: ConfigChange } {
  const { client, path, earlierChange, entryFor } = plan
  const original = readOriginal(client, path, earlierChange)
  const shape = shapeOf(client, path)
  const present = existsSync(path) ? valueAt(parseFile(path), [shape.root, OWN_ENTRY]) : undefined
  const entry = withUsersFields(entryFor(token), present)
  const { text, change } = changing(path, () => writeEntry(original.text, shape, entry, out))
  return { text: original.mark + text, change }
}

/**
 * Gives the Agent the token and the client's servers, once `deliver` has put the token where the
 * client finds it. If that fails, an Agent that exists keeps its token and gains nothing.
 */
function equipAgent(
  deps: ConnectDeps,
  { client, standing, wanted, withdrawn }: Plan,
  token: string,
  deliver?: (link: AgentLink) => void,
): AgentRecord {
  const tokenHash = hashToken(token)
  const { regrant, link } = grantsFor(
    deps,
    standing,
    wanted,
    withdrawn.map(({ id }) => id),
  )
  const agent = standing.agent ?? addAgent(deps, client)
  try {
    deliver?.({ ...link, id: agent.id, tokenHash })
  } catch (error) {
    if (!standing.agent) deps.agents.remove(agent)
    throw error
  }
  deps.agents.regrant(agent, { ...regrant, client }, tokenHash)
  return agent
}

async function write(deps: ConnectDeps, plan: Plan, input: ConnectInput): Promise<Connected> {
  const { client, path, earlier, lost } = plan
  const leaving = plan.servers.filter(
    ({ row, inOurFile, staysOut }) =>
      staysOut || (input.take_out && inOurFile && row.stays_because === null),
  )
  const out = leaving.map(({ row }) => row.name)
  const { change } = edited(plan, MASKED_TOKEN, out)
  const targets = new Map(leaving.map(({ entry }) => [entry.name, entry.target]))

  // All that an undo needs is safe before the file loses anything.
  const edit: FileEdit = {
    file: path,
    http: input.http,
    at: deps.clock.now(),
    madeFile: earlier?.madeFile === true || !existsSync(path),
    scaffold: change.scaffold,
    kept: await keepCuts(deps.keychain, change.cuts, targets),
    takenOut: [...new Set([...(lost && earlier ? earlier.takenOut : []), ...out])],
    lost,
    launch: input.http ? undefined : bridgeLaunch(),
  }
  const before = readSetups(deps)[client]
  const token = newToken('agent')
  let isWritten = false
  try {
    const agent = equipAgent(deps, plan, token, (link) => {
      const final = edited(plan, token, out)
      if (!isDeepStrictEqual(final.change, change)) {
        throw new ToolwatchError('unavailable', `${path} was changed meanwhile. Try again.`)
      }
      recordSetup(deps, client, { agent: link, edit })
      replaceFile(path, final.text)
      isWritten = true
    })
    if (before?.edit && before.agent.id !== agent.id) release(deps, client, before.agent)
    return { ...describePlan(plan, { leaving }), agent_id: agent.id, agent_name: agent.name }
  } finally {
    if (!isWritten) recordSetup(deps, client, before)
    await dropCuts(deps.keychain, isWritten ? earlier?.kept : edit.kept)
  }
}

export async function connect(
  deps: ConnectDeps,
  machine: Machine,
  input: ConnectInput,
): Promise<Connected> {
  const plan = await planConnect(deps, machine, input)
  const pairs = plan.servers.map(({ entry, row }) => ({ entry, sourceId: row.source_id }))
  new PairMemory(deps, machine.home).remember(pairs)
  if (!input.print) return write(deps, plan, input)
  const token = newToken('agent')
  const before = readSetups(deps)[plan.client]
  const { id, name } = equipAgent(deps, plan, token, (link) => {
    if (before?.edit && before.agent.id !== link.id) return
    // Nobody knows where a printed token went, so its Agent is never reused or removed unasked.
    const made = link.made && before?.edit !== undefined
    recordSetup(deps, plan.client, { agent: { ...link, made }, edit: before?.edit })
  })
  return { ...describePlan(plan, { token }), agent_id: id, agent_name: name }
}
