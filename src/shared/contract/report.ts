import { z } from 'zod'
import { failure } from './checks.ts'
import { changeCounts } from './history.ts'
import { instant, operation, reference, time } from './operation.ts'

const period = z.object({ since: time, until: time, duration_ms: z.number() })
const ofSource = { source_id: z.string(), source_name: z.string() }

const report = z.object({
  since: time,
  until: time,
  /**
   * The part of the period that outages, downtime and catalog changes are known for: from the first
   * Source on, and for 30 days. Null when there is no record of any of it.
   */
  on_record: z.object({ since: time, until: time }).nullable(),
  /** The times from a backup to its restore, of which there is no record either. */
  restore_gaps: z.array(period),
  /** Sources that have no record of outages, or of catalog changes, for the start of that part. */
  dropped: z.array(
    z.object({ ...ofSource, of: z.enum(['outages', 'catalog_changes']), before: time }),
  ),
  /** Times when Toolwatch ran and an enabled Source was failing or had no catalog. Newest first. */
  outages: z.array(
    period.extend({
      ...ofSource,
      /** How much of it the Source had no current catalog, so that its Tools were not offered. */
      withheld_ms: z.number(),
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
  /** The last 7 days unless told otherwise. `agent` keeps to its Calls and the Sources that it held. */
  'report.get': operation(
    z.object({
      since: instant.optional(),
      until: instant.optional(),
      source: reference.optional(),
      agent: reference.optional(),
    }),
    report,
  ),
}
