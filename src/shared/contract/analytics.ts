import { z } from 'zod'
import { COUNTED_OUTCOMES, BREAKDOWNS } from '../domain.ts'
import { instant, operation, reference, time } from './operation.ts'

/** Which Calls are meant. Deleted Sources and removed Agents can be named too. */
export const callSelection = z.object({
  agent: reference.optional(),
  source: reference.optional(),
  /** A model name, as called. */
  tool: z.string().min(1).optional(),
  native_tool: z.string().min(1).optional(),
  /** The period is `[since, until)` of start times. */
  since: instant.optional(),
  until: instant.optional(),
})
export type CallSelection = z.output<typeof callSelection>

const outcomeCounts = z.record(z.enum(COUNTED_OUTCOMES), z.int())
export type OutcomeCounts = z.output<typeof outcomeCounts>

const otherFigures = z.object({
  calls: z.int(),
  /** A percentage; null below ten Calls that succeeded or failed. */
  confirmed_success_rate: z.number().nullable(),
  /** Approximate, of the Calls that were sent. */
  p50_ms: z.number().nullable(),
  p95_ms: z.number().nullable(),
})
const figures = outcomeCounts.and(otherFigures)
export type Figures = z.output<typeof figures>

const groupIdentity = z.object({
  /** An id, `SOURCE_ID/NATIVE_NAME`, a model name or a reason; null for the Calls that have none. */
  key: z.string().nullable(),
  /** Of a Tool, its latest model name. */
  name: z.string(),
  /** These three are given by Tool only. */
  source_id: z.string().nullable().optional(),
  source_name: z.string().nullable().optional(),
  native_tool_name: z.string().nullable().optional(),
})
export type GroupIdentity = z.output<typeof groupIdentity>

const group = groupIdentity.and(figures)
export type Group = z.output<typeof group>

const series = z.object({
  step: z.enum(['minute', 'quarter_hour', 'hour', 'day', 'week']),
  points: z.array(z.object({ since: time, until: time }).and(figures)),
})
export type Series = z.output<typeof series>

const analyticsQuery = callSelection.extend({
  /** The period's length when `since` is absent. It ends now when `until` is absent. */
  last_hours: z
    .number()
    .positive()
    .max(100_000)
    .default(7 * 24),
  /** Also count the Playground's Calls. Naming it as `agent` counts only those. */
  playground: z.boolean().default(false),
  by: z.enum(BREAKDOWNS).optional(),
  /** Keeps the groups with the most Calls. */
  limit: z.int().min(1).optional(),
  over_time: z.boolean().default(false),
  /** An IANA name, for where hours and days begin. The engine's own by default. */
  time_zone: z.string().optional(),
})
export type AnalyticsQuery = z.output<typeof analyticsQuery>

const analytics = z.object({
  since: time,
  until: time,
  /** The period was widened to whole hours, because its Calls are no longer retained. */
  rounded_to_hours: z.boolean(),
  total: figures,
  by: z.enum(BREAKDOWNS).nullable(),
  /** Most Calls first; empty without `by`. */
  groups: z.array(group),
  /** How many groups there are without `limit`. */
  group_count: z.int(),
  series: series.optional(),
})
export type Analytics = z.output<typeof analytics>

export const analyticsContract = {
  'analytics.query': operation(analyticsQuery, analytics),
  /** A row for each group, or else each step of time, or else the total. */
  'analytics.csv': operation(analyticsQuery, z.object({ csv: z.string() })),
  /** The last 7 days of each Tool that the Agent called. */
  'analytics.toolSuccess': operation(
    z.object({ agent: reference }),
    z.object({
      since: time,
      until: time,
      tools: z.array(
        z.object({
          source_id: z.string(),
          native_tool_name: z.string(),
          succeeded: z.int(),
          failed: z.int(),
          confirmed_success_rate: z.number().nullable(),
        }),
      ),
    }),
  ),
  /** The `safety_blocked` Calls, which no other figure includes. */
  'analytics.safetyBlocks': operation(
    analyticsQuery.omit({ by: true, limit: true, over_time: true }),
    z.object({ count: z.int() }),
  ),
}
