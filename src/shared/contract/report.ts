import { z } from 'zod'
import { failure } from './checks.ts'
import { changeCounts } from './history.ts'
import { instant, operation, time } from './operation.ts'

const period = z.object({ since: time, until: time, duration_ms: z.number() })
const ofSource = { source_id: z.string(), source_name: z.string() }

const report = z.object({
  since: time,
  until: time,
  /** Times when Toolwatch ran and the Source was enabled, yet it had no current catalog. Newest first. */
  outages: z.array(
    period.extend({
      ...ofSource,
      ongoing: z.boolean(),
      /** Of the latest Check that failed in it. */
      cause: failure.nullable(),
      agents: z.array(z.object({ id: z.string(), name: z.string() })),
    }),
  ),
  /** When no engine was running and awake. */
  downtime: z.array(period),
  catalog_changes: z.array(changeCounts.extend({ ...ofSource, at: time, version_id: z.int() })),
  /** Calls that did not succeed, most first. */
  failures: z.array(z.object({ reason: z.string(), name: z.string(), count: z.int() })),
  safety_blocks: z.int(),
  /** Whenever they happened. */
  unreviewed_unknowns: z.int(),
})
export type Report = z.output<typeof report>

export const reportContract = {
  /** The last 7 days unless told otherwise. */
  'report.get': operation(
    z.object({ since: instant.optional(), until: instant.optional() }),
    report,
  ),
}
