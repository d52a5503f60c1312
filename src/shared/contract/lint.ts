import { z } from 'zod'
import { operation, reference, time } from './operation.ts'

const lintFinding = z.object({
  rule: z.string(),
  /** `error` is a broken MUST of the specification. */
  level: z.enum(['error', 'warning']),
  /** Where it is, written as a JSON pointer: `/tools/search/inputSchema/type`, `/stdout`. */
  pointer: z.string(),
  message: z.string(),
  fix: z.string(),
  /** The URL of the section, in the revision that was spoken. */
  section: z.string(),
})
export type LintFinding = z.output<typeof lintFinding>

const lintReport = z.object({
  /** Errors first. */
  findings: z.array(lintFinding),
  /** These two also count the findings that a long list leaves out. */
  errors: z.int(),
  warnings: z.int(),
  /** The rules that were applied, whether or not they found anything. */
  rules: z.array(z.string()),
  /** One for each era that the server speaks. */
  protocol_versions: z.array(z.string()),
  finished_at: time,
  duration_ms: z.int(),
})
export type LintReport = z.output<typeof lintReport>

export const lintContract = {
  /** Probes a Connection's server through a process or session of its own. */
  'lint.run': operation(
    z.object({
      source: reference,
      revision: z.string().optional(),
      timeout_seconds: z.number().positive().optional(),
    }),
    lintReport,
  ),
  /** The latest report on the Connection as it now is. It is kept in memory only. */
  'lint.last': operation(
    z.object({ source: reference }),
    z.object({ running: z.boolean(), report: lintReport.nullable() }),
  ),
}
