import type { RecordedCall } from '../shared/contract/tasks.ts'
import { stopsEveryRepeat } from '../shared/rules.ts'
import { withEngine } from './engine.ts'
import { note, wantsJson } from './output.ts'
import { paint } from './text.ts'

const OFFER =
  'A Call whose Outcome is unknown may run twice if it is made again. To be asked first: toolwatch rule add ask --repeat'

/**
 * Follows output that shows unknown Outcomes, unless rules already stop their repeats. Without
 * `agentIds` they may be any Agent's.
 */
export async function offerRepeatRule(agentIds?: readonly (string | null)[]): Promise<void> {
  if (wantsJson() || agentIds?.length === 0) return
  const [{ rules }, { agents }] = await withEngine(({ invoke }) =>
    Promise.all([invoke('rules.list', {}), invoke('agents.list', {})]),
  )
  const bound = new Set(rules.filter(stopsEveryRepeat).map(({ agent_id }) => agent_id))
  const shown = agentIds ?? agents.map(({ id }) => id)
  if (!bound.has(null) && shown.some((id) => !bound.has(id))) note(paint('faint', OFFER))
}

/** The same after a list of Calls, if one of them could be repeated. */
export function offerRepeatRuleFor(calls: readonly RecordedCall[]): Promise<void> {
  const doubtful = calls.filter(
    ({ kind, outcome, resolution }) =>
      kind === 'tool' && outcome === 'outcome_unknown' && resolution?.verdict !== 'did_not_run',
  )
  return offerRepeatRule(doubtful.map(({ agent_id }) => agent_id))
}
