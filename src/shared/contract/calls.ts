import { z } from 'zod'
import { OUTCOMES, REASONS } from '../domain.ts'
import { nothing, operation, reference, time } from './operation.ts'

export const call = z.object({
  id: z.string(),
  task_id: z.string(),
  agent_id: z.string(),
  agent_name: z.string(),
  source_id: z.string().nullable(),
  source_name: z.string().nullable(),
  native_tool_name: z.string().nullable(),
  model_tool_name: z.string().nullable(),
  /** Null while the Call runs. */
  outcome: z.enum(OUTCOMES).nullable(),
  reason: z.enum(REASONS).nullable(),
  error: z.string().nullable(),
  /** Whether the server may have received it. */
  sent: z.boolean(),
  started_at: time,
  duration_ms: z.number().nullable(),
})
export type Call = z.output<typeof call>

/** How the questions of one run are answered. */
export const answering = z.object({
  /** Chosen by the caller, to follow `progress` events and questions, and for `calls.cancel`. */
  run_id: z.string().optional(),
  /** The protocol's results as JSON text, used in order. */
  answers_json: z.array(z.string()).default([]),
  /** With none left, a question waits for `playground.answer` instead of being cancelled. */
  ask: z.boolean().default(false),
})

/** What the server really returned, whatever the Outcome: a result, or a JSON-RPC error. */
export const returned = z.object({
  result_json: z.string().nullable(),
  error_json: z.string().nullable(),
})

export const callContract = {
  /** Makes a Call under the Playground Agent. Payloads are JSON text, which keeps every digit. */
  'calls.run': operation(
    answering.extend({
      /** A model name, or a native name when `source` is given. */
      tool: z.string(),
      source: reference.optional(),
      arguments_json: z.string().default('{}'),
      /** An object to send as the request's `_meta`. The protocol's own keys are left out. */
      meta_json: z.string().optional(),
      /** Borrows this Agent's admission. */
      agent: reference.optional(),
    }),
    call.extend(returned.shape),
  ),
  'calls.cancel': operation(z.object({ run_id: z.string() }), nothing),
}
