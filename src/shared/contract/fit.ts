import { z } from 'zod'
import { ITEM_TYPES } from '../catalog-items.ts'
import { CLIENT_IDS } from '../client-ids.ts'
import { PROVIDERS } from '../providers.ts'
import { operation, reference } from './operation.ts'

/** One rule of some model providers that an input schema breaks. */
const fitFinding = z.object({
  code: z.string(),
  providers: z.array(z.enum(PROVIDERS)),
  verdict: z.enum(['refused', 'adapted']),
  message: z.string(),
  fix: z.string(),
  /** The first few of the `count` places. */
  pointers: z.array(z.string()),
  count: z.int(),
})
export type FitFinding = z.output<typeof fitFinding>

const toolFit = z.object({
  source_id: z.string(),
  source_name: z.string(),
  native_tool_name: z.string(),
  model_tool_name: z.string().nullable(),
  tokens: z.int(),
  findings: z.array(fitFinding),
})
export type ToolFit = z.output<typeof toolFit>

/** A limit of a client or a provider, against what is listed. */
const limitCheck = z.object({
  /** The client's or provider's name. */
  of: z.string(),
  measure: z.enum(['tools', 'name_characters', 'description_characters']),
  limit: z.int(),
  /** The number of Tools, or the longest name or description. */
  value: z.int(),
  ok: z.boolean(),
  /** The first few Tools that are over it, by model name. */
  tools: z.array(z.string()),
  message: z.string(),
  fix: z.string(),
})
export type LimitCheck = z.output<typeof limitCheck>

const fitReport = z.object({
  /** Always true: tokens are counted offline with one tokenizer, and models differ. */
  estimate: z.literal(true),
  client: z.enum(CLIENT_IDS).nullable(),
  tool_count: z.int(),
  tokens: z.int(),
  /** What the Agent's list costs: less than `tokens` in search mode. */
  listed: z.object({ tool_count: z.int(), tokens: z.int() }),
  /** What the list would cost in search mode. */
  search_mode_tokens: z.int(),
  /** The costliest first. */
  sources: z.array(
    z.object({
      source_id: z.string(),
      source_name: z.string(),
      tool_count: z.int(),
      tokens: z.int(),
    }),
  ),
  /** Each Source's instructions, prompts and templates, the costliest first. */
  items: z.array(
    z.object({
      source_id: z.string(),
      source_name: z.string(),
      type: z.enum(ITEM_TYPES),
      count: z.int(),
      tokens: z.int(),
    }),
  ),
  /** Those and the Tools together. */
  total_tokens: z.int(),
  limits: z.array(limitCheck),
  /** For each provider, how many Tools it would refuse, and how many more need adapting. */
  providers: z.array(z.object({ provider: z.enum(PROVIDERS), refused: z.int(), adapted: z.int() })),
  /** The costliest first. */
  tools: z.array(toolFit),
})
export type FitReport = z.output<typeof fitReport>

export const fitContract = {
  /** Estimates, in the order asked; 0 for a Tool that is incompatible or gone. */
  'fit.tokens': operation(
    z.object({ tools: z.array(z.object({ source_id: z.string(), native_tool_name: z.string() })) }),
    z.object({ tokens: z.array(z.int()) }),
  ),
  'fit.itemTokens': operation(
    z.object({
      items: z.array(
        z.object({ source_id: z.string(), type: z.enum(ITEM_TYPES), name: z.string() }),
      ),
    }),
    z.object({ tokens: z.array(z.int()) }),
  ),
  'fit.tool': operation(z.object({ source: reference, native_tool_name: z.string() }), toolFit),
  /** Of what an Agent is offered, else of the compatible Tools of live Sources. */
  'fit.report': operation(
    z.object({
      agent: reference.optional(),
      source: reference.optional(),
      /** Whose limits apply; the Agent's own client unless given. */
      client: z.enum(CLIENT_IDS).optional(),
      /** `notable` keeps the five costliest Tools and those that would be refused, with only that. */
      detail: z.enum(['notable', 'all']).default('notable'),
    }),
    fitReport,
  ),
}
