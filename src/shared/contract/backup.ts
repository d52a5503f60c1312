import { z } from 'zod'
import { displayName, nothing, operation } from './operation.ts'
import { rule, ruleClauses } from './rules.ts'
import { source } from './sources.ts'
import { settings } from './system.ts'
import { target } from './target.ts'

/** Format 2 added rules, sandboxes and `${userHome}`, which an older Toolwatch would pass over. */
export const EXPORT_FORMAT = 2

export const exportedConnection = z.object({
  name: displayName,
  /** Each secret is a reference to a `TOOLWATCH_INPUT_…` variable, which `inputs` describes. */
  target,
  inputs: z
    .array(
      z.object({
        variable: z.string(),
        label: z.string(),
        /** Given again, the value is judged anew, and not marked as a credential. */
        doubtful: z.literal(true).optional(),
      }),
    )
    .default([]),
  /** Of format 1: native names of the Tools that await review, and will after an import too. */
  awaiting_review: z.array(z.string()).optional(),
  /** Under *review changes*, the hashes of the approved definitions. Any other awaits review. */
  approved: z.array(z.string()).optional(),
  /** The same for instructions, prompts and templates. Without it, the first Check approves them. */
  approved_items: z.array(z.string()).optional(),
  ...source
    .pick({
      contract: true,
      enabled: true,
      calls_allowed: true,
      timeout_seconds: true,
      revision: true,
      share: true,
      follow_client: true,
      review_changes: true,
      keep_payloads: true,
      muted: true,
    })
    .partial().shape,
})
export type ExportedConnection = z.output<typeof exportedConnection>

const exportedAgent = z.object({
  name: displayName,
  client: z.string().nullable().default(null),
  search_mode: z.boolean().default(false),
  sources: z
    .array(z.object({ name: displayName, tools_off: z.array(z.string()).default([]) }))
    .default([]),
})
export type ExportedAgent = z.output<typeof exportedAgent>

/** Its Agent and its Connection are given by name. */
const exportedRule = ruleClauses.extend({
  agent: displayName.nullable().default(null),
  source: displayName.nullable().default(null),
})
export type ExportedRule = z.output<typeof exportedRule>

export const exportedSettings = z.object({
  toolwatch_export: z.literal([1, EXPORT_FORMAT], {
    error: ({ input }) =>
      typeof input === 'number' && input > EXPORT_FORMAT
        ? 'This export was written by a newer Toolwatch'
        : `Expected the number ${EXPORT_FORMAT}`,
  }),
  settings: settings.partial().default({}),
  connections: z.array(exportedConnection),
  /** A file without one of these two lists says nothing of Agents, or of rules. */
  agents: z.array(exportedAgent).optional(),
  rules: z.array(exportedRule).optional(),
})
export type ExportedSettings = z.output<typeof exportedSettings>

const file = z.string().min(1)

const destination = z.object({
  file,
  /** What may be overwritten if the file exists. */
  replace: z.enum(['nothing', 'a_backup', 'anything']).default('nothing'),
})

const restored = z.object({
  file,
  /** Where the database that was in use is kept. */
  replaced: z.string(),
  /** Command Connections, which stay disabled until their commands are reviewed. */
  disabled: z.array(z.object({ id: z.string(), name: z.string() })),
  /** Secrets that this machine's keychain does not hold. */
  missing_secrets: z.array(
    z.object({ id: z.string(), name: z.string(), secrets: z.array(z.string()) }),
  ),
  /** Agents and Tool Hosts whose tokens are not valid here. */
  need_tokens: z.array(
    z.object({ kind: z.enum(['agent', 'host']), id: z.string(), name: z.string() }),
  ),
  /** What an Agent whose token is still valid can call again. `tools` is null for a whole Source. */
  regained: z.array(
    z.object({
      agent_id: z.string(),
      agent_name: z.string(),
      source_id: z.string(),
      source_name: z.string(),
      tools: z.array(z.string()).nullable(),
    }),
  ),
  /** The rules that the backup lacks, which still hold. */
  kept_rules: z.array(rule),
  /** Set when the backup has another port than the one that clients use now, which stays. */
  port: z.object({ kept: z.int(), in_backup: z.int() }).nullable(),
})
export type Restored = z.output<typeof restored>

/** A `file` is an absolute path on the engine's machine. */
export const backupContract = {
  'backup.export': operation(nothing, exportedSettings),
  'backup.exportTo': operation(destination, z.object({ file })),
  'backup.create': operation(destination, z.object({ file, bytes: z.int(), note: z.string() })),
  'backup.restore': operation(z.object({ file }), restored),
  /** Ends a restore that is still waiting for running Calls. */
  'backup.cancelRestore': operation(nothing, nothing),
  'backup.state': operation(
    nothing,
    z.object({ restoring: z.boolean(), latest: restored.nullable() }),
  ),
  /** Puts away the latest restore's list of what is left to do. */
  'backup.dismiss': operation(nothing, nothing),
  /** Looks for damage, a full disk and failing writes now. Status has the result. */
  'store.verify': operation(nothing, nothing),
}
