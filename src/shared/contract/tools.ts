import { z } from 'zod'
import { INCOMPATIBILITIES, SOURCE_KINDS } from '../domain.ts'
import { EXCEPTIONS, TOOL_STATES } from '../tool-states.ts'
import { operation, reference, time } from './operation.ts'

/** Something wrong with a Tool's definition, and where. */
const finding = z.object({
  code: z.string(),
  pointer: z.string(),
  message: z.string(),
  unless: z.enum(EXCEPTIONS).optional(),
})
export type Finding = z.output<typeof finding>

const reasonDetail = finding.extend({ code: z.enum(INCOMPATIBILITIES) })
export type ReasonDetail = z.output<typeof reasonDetail>

/** A Tool as the catalog API gives it. */
export const catalogTool = z.object({
  source_kind: z.enum(SOURCE_KINDS),
  source_id: z.string(),
  source_name: z.string(),
  native_tool_name: z.string(),
  model_tool_name: z.string().nullable(),
  description: z.string().optional(),
  reasons: z.array(z.enum(INCOMPATIBILITIES)),
  freshness: z.enum(['active', 'expired']),
  last_observed_at: time,
  expires_at: time,
})
export type CatalogTool = z.output<typeof catalogTool>

export const tool = catalogTool.extend({
  reason_details: z.array(reasonDetail),
  warnings: z.array(finding),
  /** Why the model name is not the plain one, as a sentence. */
  name_note: z.string().nullable(),
  awaiting_review: z.boolean(),
  /** The first thing that keeps it from every Agent, or from the combined endpoint; else `active`. */
  state: z.enum(TOOL_STATES),
})
export type Tool = z.output<typeof tool>

export const toolContract = {
  /** Ordered by Source name, then native name. With `agent`: what either endpoint offers it. */
  'tools.list': operation(
    z.object({
      source: reference.optional(),
      agent: reference.optional(),
      /** Every word must occur in a name, the Source's name or the description. */
      query: z.string().optional(),
      freshness: z.enum(['active', 'expired']).optional(),
      state: z.enum(TOOL_STATES).optional(),
      compatible: z.boolean().optional(),
      offset: z.int().min(0).default(0),
      limit: z.int().min(1).optional(),
    }),
    z.object({ tools: z.array(tool), total: z.int() }),
  ),
  'tools.get': operation(
    z.object({ source: reference, native_tool_name: z.string() }),
    tool.extend({ definition_json: z.string() }),
  ),
}
