import { hash } from 'node:crypto'
import type { ApplyFrom, ApplyResult } from '../../../../shared/contract/apply.ts'
import type { ParsedInput } from '../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { folded } from '../../tenant/names.ts'
import { InputUses } from '../clients/exported/asked.ts'
import { UserHome } from '../clients/exported/home.ts'
import { machineOf } from '../clients/known/machine.ts'
import { type AgentStep, planAgents } from './agents.ts'
import { type ConnectionStep, planConnections } from './connections.ts'
import { sessionsCutBy } from './cuts.ts'
import type { ApplyDeps } from './deps.ts'
import { readExportFile } from './file.ts'
import { matchConnections } from './match.ts'
import type { Planning } from './part.ts'
import { planRules } from './rules.ts'

interface Plan extends Pick<ApplyResult, 'changes' | 'kept' | 'digest'> {
  connections: ConnectionStep[]
  agents: AgentStep[]
  /** All but the saving of the Connections themselves, which comes first. */
  write: () => void
}

/** The part that may wait for the keychain or the login shell. */
async function prepare(deps: ApplyDeps, from: ApplyFrom): Promise<Planning> {
  const home = new UserHome(machineOf(deps.env).home)
  const file = readExportFile(from, home)
  const uses = new InputUses(deps)
  const matched = await matchConnections({ deps, home, file, uses })
  const matches = new Map(matched.map((match) => [folded(match.entry.name), match]))
  return { deps, home, file, uses, matches, prune: from.prune }
}

/** It waits for nothing, so what it says holds until the caller next waits. */
function planOf(planning: Planning): Plan {
  const connections = planConnections(planning)
  const agents = planAgents(planning)
  const rules = planRules(planning, agents)
  const steps = [...connections.steps, ...agents.steps, ...rules.steps]
  const changes = steps.map(({ change }) => change)
  const kept = [...connections.kept, ...agents.kept, ...rules.kept]
  const replaced = connections.steps.map(({ save }) => save.source.target)
  const basis = [planning.file.text, changes, kept, steps.map(({ id }) => id), replaced]
  return {
    changes,
    kept,
    digest: hash('sha256', JSON.stringify(basis), 'base64url'),
    connections: connections.steps,
    agents: agents.steps,
    write() {
      rules.remove()
      for (const step of steps) step.write?.()
      rules.add()
    },
  }
}

function resultOf(
  { matches }: Planning,
  plan: Plan,
  cuts: string | null,
  applied: boolean,
): ApplyResult {
  const { changes, kept, digest } = plan
  const missing = [...matches.values()].flatMap(({ source, missing: values }) =>
    values.map((value) => ({ ...value, source_id: source.status === 'live' ? source.id : null })),
  )
  return { changes, kept, missing, cuts, digest, applied }
}

export async function preview(deps: ApplyDeps, from: ApplyFrom): Promise<ApplyResult> {
  const planning = await prepare(deps, from)
  const plan = planOf(planning)
  return resultOf(planning, plan, await sessionsCutBy(deps.invoke, plan), false)
}

export function apply(deps: ApplyDeps, input: ParsedInput<'apply.run'>): Promise<ApplyResult> {
  function asPreviewed(planning: Planning): Plan {
    const plan = planOf(planning)
    if (plan.digest === input.digest) return plan
    const message =
      'The file or the settings have changed since the preview. Nothing was applied: look again.'
    throw new ToolwatchError('invalid_input', message)
  }

  return deps.sources.saveTogether(async () => {
    const planning = await prepare(deps, input)
    const plan = asPreviewed(planning)
    const cuts = await sessionsCutBy(deps.invoke, plan)
    return {
      writes: plan.connections.map(({ save }) => save),
      commit(writeSources) {
        // Agents, rules and options may have changed while the keychain took its time.
        const { write } = asPreviewed(planning)
        writeSources()
        write()
        return resultOf(planning, plan, cuts, true)
      },
    }
  })
}
