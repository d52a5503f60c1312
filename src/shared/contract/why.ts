import { z } from 'zod'
import { OUTCOMES, REASONS } from '../domain.ts'
import { oneAgent } from './agents.ts'
import { instant, operation, reference, time } from './operation.ts'

const step = z.object({
  name: z.string(),
  label: z.string(),
  ok: z.boolean(),
  detail: z.string(),
  /** Null when the step passes. */
  fix: z.string().nullable(),
  /** The rules that the step speaks of. */
  rule_ids: z.array(z.string()),
})
export type WhyStep = z.output<typeof step>

const why = z.object({
  callable: z.boolean(),
  /** It is callable, and a rule holds each of its Calls for the user's answer. */
  held: z.boolean(),
  at: time,
  /** How a Call would have ended; null when it would have been sent. */
  outcome: z.enum(OUTCOMES).nullable(),
  reason: z.enum(REASONS).nullable(),
  source_id: z.string().nullable(),
  native_tool_name: z.string().nullable(),
  /** Only its Source endpoint could offer the Tool. */
  source_only: z.boolean(),
  /** False when no engine was running then, so that no Call could arrive at all. */
  engine_running: z.boolean(),
  steps: z.array(step),
})
export type Why = z.output<typeof why>

export const whyContract = {
  /**
   * `tool` is a model name at the combined endpoint or, when `source` is given, a native name at that
   * Source's endpoint. `at` is now unless given.
   */
  'agents.why': operation(
    oneAgent.extend({ tool: z.string(), source: reference.optional(), at: instant.optional() }),
    why,
  ),
}
