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

export const callContract = {
  /** Makes a Call under the Playground Agent. Payloads are JSON text, which keeps every digit. */
  'calls.run': operation(
    z.object({
      /** A model name, or a native name when `source` is given. */
      tool: z.string(),
      source: reference.optional(),
      arguments_json: z.string().default('{}'),
      /** Borrows this Agent's admission. */
      agent: reference.optional(),
      /** Chosen by the caller, to follow `progress` events and to cancel. */
      run_id: z.string().optional(),
    }),
    call.extend({ result_json: z.string().nullable() }),
  ),
  'calls.cancel': operation(z.object({ run_id: z.string() }), nothing),
}
