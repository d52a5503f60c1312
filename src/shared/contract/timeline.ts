import { z } from 'zod'
import { FRESHNESS_STATES } from '../domain.ts'
import { checkSummary } from './checks.ts'
import { instant, operation, time } from './operation.ts'
import { oneSource } from './sources.ts'

const span = z.object({ since: time, until: time })

const interval = span.extend({
  /** A catalog's freshness, unless a lapse is put down to our downtime, to policy or to no client. */
  state: z.enum([...FRESHNESS_STATES, 'not_running', 'disabled', 'needs_client', 'no_record']),
  /** From a failed Check to the next success, while Toolwatch ran and the Source was enabled. */
  failing: z.boolean(),
})
export type Interval = z.output<typeof interval>

const mark = z.object({ at: time, kind: z.enum(['catalog', 'policy']), text: z.string() })
export type Mark = z.output<typeof mark>

const period = z.object({
  hours: z
    .number()
    .positive()
    .max(30 * 24),
  /** Now by default. Nothing is said of the part of a period that is yet to come. */
  until: instant.optional(),
})

const timeline = span.extend({
  /** In order and without gaps, from when the Source was added. */
  intervals: z.array(interval),
  /** When Toolwatch was not running, or the machine slept. */
  downtime: z.array(span),
  /** Checks, counted in equal steps of time; steps without any are left out. */
  checks: z.array(span.extend({ succeeded: z.int(), failed: z.int() })),
  /** Oldest first. */
  marks: z.array(mark),
})
export type Timeline = z.output<typeof timeline>

const pastCheck = checkSummary.extend({ id: z.int() })
export type PastCheck = z.output<typeof pastCheck>

export const timelineContract = {
  'timeline.get': operation(oneSource.extend(period.shape), timeline),
  /** Every listed Source's intervals, by its id. */
  'timeline.strips': operation(
    period,
    span.extend({ strips: z.record(z.string(), z.array(interval)) }),
  ),
  /** Newest first. */
  'timeline.checks': operation(
    oneSource.extend({
      only_failed: z.boolean().default(false),
      offset: z.int().min(0).default(0),
      limit: z.int().min(1).default(100),
    }),
    z.object({ checks: z.array(pastCheck), total: z.int() }),
  ),
}
