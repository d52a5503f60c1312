import { z } from 'zod'
import { operation } from './operation.ts'
import { target } from './target.ts'

const kind = z.enum(['connection', 'agent', 'rule'])

const change = z.object({
  kind,
  action: z.enum(['add', 'update', 'remove']),
  /** Of a rule, the sentence that says what it does. */
  name: z.string(),
  /** What changes about it, an Agent's assignments and switches included. */
  details: z.array(z.string()),
  /** Of a Connection that is added or updated: all that it will run or reach, with secrets masked. */
  target: target.optional(),
})
export type Change = z.output<typeof change>

const kept = z.object({
  kind,
  name: z.string(),
  /** `connected`: `connect` made the Agent for a client that still uses it, so pruning spares it. */
  reason: z.enum(['not_pruned', 'connected']),
})
export type Kept = z.output<typeof kept>

const missingValue = z.object({
  connection: z.string(),
  /** Null until the Connection has been added. */
  source_id: z.string().nullable(),
  /** Where the secret belongs, such as "bearer token". Null for a variable that the file names. */
  place: z.string().nullable(),
  /** The variable that would supply it, if one would. */
  variable: z.string().nullable(),
})
export type MissingValue = z.output<typeof missingValue>

const result = z.object({
  changes: z.array(change),
  /** What is here and not in the file, and stays. */
  kept: z.array(kept),
  /** What the file's Connections still need before they work. */
  missing: z.array(missingValue),
  /** Says whose live sessions the changes cut. */
  cuts: z.string().nullable(),
  /** Stands for this file, with these changes to these settings. */
  digest: z.string(),
  applied: z.boolean(),
})
export type ApplyResult = z.output<typeof result>

const from = z.object({
  /** An absolute path on the engine's machine. */
  file: z.string().optional(),
  /** The export itself, in place of a file. */
  text: z.string().optional(),
  prune: z.boolean().default(false),
})
export type ApplyFrom = z.output<typeof from>

export const applyContract = {
  /** Changes nothing, and runs nothing. */
  'apply.preview': operation(from, result),
  /** Makes all of the previewed changes or none. It is refused unless they are still the same. */
  'apply.run': operation(from.extend({ digest: z.string() }), result),
}
