import type { Effect } from '../contract/effect.ts'
import { flatten } from './arguments.ts'
import { readDefinition } from './definition.ts'
import { reachOf } from './reach.ts'
import type { Action } from './signal.ts'
import { fromDefinition, verdictOn } from './verdict.ts'

const USUALLY_REVERSIBLE: Partial<Record<Action, boolean>> = {
  read: true,
  create: true,
  delete: false,
  send: false,
}

/**
 * What a Call probably does, from the Tool's definition and the Call's arguments, either of which
 * may be any JSON value. It reads a bounded part of both.
 */
export function estimateEffect(definition: unknown, args: unknown): Effect {
  const tool = readDefinition(definition)
  const read = flatten(args)
  const verdict = verdictOn(tool, fromDefinition(tool), args, read)
  const { action, confidence } = verdict
  const reversible = verdict.reversible ?? USUALLY_REVERSIBLE[action] ?? null
  const { reach, evidence } = reachOf(tool, read.values, action)
  const losesData = reversible === false && action !== 'send'
  return {
    action,
    reach,
    reversible,
    destructive: losesData || (tool.destructive && action !== 'read'),
    confidence,
    evidence: evidence ? [...verdict.evidence, evidence] : verdict.evidence,
  }
}
