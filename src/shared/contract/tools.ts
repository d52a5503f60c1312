import { z } from 'zod'
import { ITEM_TYPES } from '../catalog-items.ts'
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

/** A Source's instructions, or one of its prompts or resource templates. */
const item = z.object({
  type: z.enum(ITEM_TYPES),
  source_id: z.string(),
  source_name: z.string(),
  /** A prompt's native name, a template's URI, or `instructions`. */
  name: z.string(),
  /** What the combined endpoint calls a prompt. */
  model_name: z.string().nullable(),
  /** For instructions, their text. A list has only its beginning. */
  description: z.string().nullable(),
  last_observed_at: time,
  state: z.enum(TOOL_STATES),
})
export type Item = z.output<typeof item>

const filters = {
  source: reference.optional(),
  /** Every word must occur in a name, the Source's name or the description. */
  query: z.string().optional(),
  state: z.enum(TOOL_STATES).optional(),
  /** Whether it has expired only because no client is using its Source. */
  waits_for_client: z.boolean().optional(),
  offset: z.int().min(0).default(0),
  limit: z.int().min(1).optional(),
}

export const itemContract = {
  /** Ordered by Source name, then as the server lists them. `counts` leaves `type` aside. */
  'items.list': operation(
    z.object({ ...filters, type: z.enum(ITEM_TYPES).optional() }),
    z.object({
      items: z.array(item),
      total: z.int(),
      counts: z.record(z.enum(ITEM_TYPES), z.int()),
    }),
  ),
  'items.get': operation(
    z.object({ source: reference, type: z.enum(ITEM_TYPES), name: z.string() }),
    item.extend({ definition_json: z.string() }),
  ),
}

export const toolContract = {
  ...itemContract,
  /** Ordered by Source name, then native name. With `agent`: what either endpoint offers it. */
  'tools.list': operation(
    z.object({
      ...filters,
      agent: reference.optional(),
      freshness: z.enum(['active', 'expired']).optional(),
      compatible: z.boolean().optional(),
    }),
    z.object({ tools: z.array(tool), total: z.int() }),
  ),
  'tools.get': operation(
    z.object({ source: reference, native_tool_name: z.string() }),
    tool.extend({ definition_json: z.string() }),
  ),
}
