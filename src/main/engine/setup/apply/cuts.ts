import type { Invoke } from '../../../../shared/contract/index.ts'
import { endsProcesses } from '../../../../shared/sessions/ends-processes.ts'
import { cutSentence } from '../../../../shared/words/sessions.ts'
import type { AgentStep } from './agents.ts'
import type { ConnectionStep } from './connections.ts'

async function endsSessions(invoke: Invoke, { save }: ConnectionStep): Promise<boolean> {
  const { options } = save.settings
  if (!options?.enabled) return true
  const change = { ...options, revision: options.revision ?? null, target: save.target?.target }
  return endsProcesses(await invoke('sources.get', { source: save.source.id }), change)
}

/** Says whose live sessions these steps would cut. */
export async function sessionsCutBy(
  invoke: Invoke,
  steps: { connections: ConnectionStep[]; agents: AgentStep[] },
): Promise<string | null> {
  const { sessions, processes } = await invoke('sessions.list', { memory: false })
  const sourceOf = new Map(processes.map(({ id, source_id }) => [id, source_id]))
  const inUse = new Set([...sourceOf.values(), ...sessions.map(({ source_id }) => source_id)])
  const ended = new Set<string>()
  for (const step of steps.connections) {
    if (step.id && inUse.has(step.id) && (await endsSessions(invoke, step))) ended.add(step.id)
  }
  const ofAgents = new Map(steps.agents.map((step) => [step.id, step]))
  const cut = sessions.filter(({ agent_id, source_id, process_ids }) => {
    const { change, lost = [] } = ofAgents.get(agent_id) ?? {}
    const used = [source_id, ...process_ids.map((id) => sourceOf.get(id))]
    const isTaken = (id: string): boolean => ended.has(id) || lost.some((it) => it.id === id)
    return change?.action === 'remove' || used.some((id) => id && isTaken(id))
  })
  return cut.length > 0 ? cutSentence(cut, true) : null
}
