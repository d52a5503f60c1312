import { z } from 'zod'
import { CLIENT_IDS } from '../client-ids.ts'
import { MIB } from '../limits.ts'
import { nothing, operation, reference, time } from './operation.ts'
import { target } from './target.ts'

const pasted = z.string().max(4 * MIB, 'The text is over 4 MiB')
export const clientId = z.enum(CLIENT_IDS)
const problems = z.array(z.string())

/** The caller's `placeVariables`. Absent: those of the engine and the login shell. */
const places = z.record(z.string(), z.string()).optional()

/** With neither `file` nor `text`: every client on this machine, and the project in `folder`. */
const importFrom = z.object({
  file: z.string().min(1).optional(),
  text: pasted.optional(),
  folder: z.string().optional(),
  places,
})
export type ImportFrom = z.output<typeof importFrom>

/** Secrets are masked in every field. */
const importedConnection = z.object({
  /** Changes when the entry does, so that only what was shown can be imported. */
  key: z.string(),
  name: z.string(),
  url: z.string().optional(),
  command: z.string().optional(),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional(),
  cwd: z.string().optional(),
  enabled: z.boolean(),
  status: z.enum(['new', 'exists', 'update', 'needs_input', 'unsupported']),
  /** All that it needs are variables which its client passes on, once that is connected. */
  waits_for_client: z.boolean(),
  problems,
  /** The names of the clients that have it. */
  clients: z.array(z.string()),
  /** Values that are not in the file. Give them as `answers`, by `variable`. */
  inputs: z.array(z.object({ variable: z.string(), label: z.string(), secret: z.boolean() })),
  source_id: z.string().nullable(),
  /** Whether this very import saved it. */
  imported: z.boolean(),
})
export type ImportedConnection = z.output<typeof importedConnection>

const settingValue = z.union([z.string(), z.number(), z.boolean(), z.null()])

const importResult = z.object({
  connections: z.array(importedConnection),
  files: z.array(
    z.object({ path: z.string(), client: z.string().nullable(), error: z.string().nullable() }),
  ),
  /** The Agents that an export brings, and what failed, in sentences. */
  notes: z.array(z.string()),
  /** The settings in which an export differs. They are applied only on request. */
  settings: z.array(z.object({ name: z.string(), from: settingValue, to: settingValue })),
  settings_applied: z.boolean(),
})
export type ImportResult = z.output<typeof importResult>

/** Why a client that was set up would not reach its Agent now. */
const clientFault = z.object({
  code: z.enum([
    'unreadable',
    'entry_removed',
    'entry_edited',
    'entry_disabled',
    'agent_removed',
    'token_replaced',
    'port_changed',
    'moved',
    'source_deleted',
    'source_missing',
    'source_unlisted',
    'no_servers',
  ]),
  message: z.string(),
})
export type ClientFault = z.output<typeof clientFault>

const client = z.object({
  id: clientId,
  name: z.string(),
  /** Whether it seems to be installed. */
  found: z.boolean(),
  /** The file that `connect` writes. */
  file: z.string(),
  supports_http: z.boolean(),
  /** Null until it is connected. `agent_id` is null once that Agent has been removed. */
  set_up: z
    .object({
      agent_id: z.string().nullable(),
      http: z.boolean(),
      combined: z.boolean(),
      at: time,
      /** Null until a request has come since the set-up. */
      last_request_at: time.nullable(),
      fault: clientFault.nullable(),
    })
    .nullable(),
})
export type Client = z.output<typeof client>

const connecting = z.object({
  client: clientId,
  /** Straight to the gateway's URL, which answers only while an engine runs. */
  http: z.boolean().default(false),
  /** One entry for all servers, in place of each under its own key. */
  combined: z.boolean().default(false),
  /** An Agent to use, with a new token, in place of making one. */
  agent: reference.optional(),
  /** A project whose own entries are shown too. Its files are only read. */
  folder: z.string().optional(),
  places,
})

const clientServer = z.object({
  name: z.string(),
  /** Its project, or its file if that is not the client's main one. */
  where: z.string().nullable(),
  source_id: z.string().nullable(),
  needs_import: z.boolean(),
  /** Whether the client gets its Tools through the gateway. */
  assigned: z.boolean(),
  /** Why its entry reaches it directly, as before. Null if it does not. */
  stays_because: z.string().nullable(),
  /** What Toolwatch holds back of it, or changes for it. */
  notes: z.array(z.string()),
  /** The Tools that the client will know by another name. */
  tools: z.array(z.object({ old_name: z.string(), new_name: z.string().nullable() })),
})
export type ClientServer = z.output<typeof clientServer>

/** A permission rule of the client's that names Tools by a name that they lose. */
const staleRule = z.object({
  /** The Tools that a `deny` rule named are switched off in Toolwatch. */
  effect: z.enum(['deny', 'ask', 'allow']),
  rule: z.string(),
  file: z.string(),
})
export type StaleRule = z.output<typeof staleRule>

const connectPlan = z.object({
  client: clientId,
  client_name: z.string(),
  file: z.string(),
  /** Also true, unasked, for a client that lists no server. */
  combined: z.boolean(),
  /** Our entries as a whole config. It holds the token only when asked for with `print`. */
  snippet: z.string(),
  servers: z.array(clientServer),
  /** The names of the Sources that an earlier set-up assigned, and this one takes away. */
  unassigned: z.array(z.string()),
  rules: z.array(staleRule),
})
export type ConnectPlan = z.output<typeof connectPlan>

export const clientsContract = {
  /**
   * Reads a pasted URL, command line or config snippet, and touches no file. The targets hold
   * what was pasted, secrets included, ready for `sources.add`. An entry that cannot become a
   * Connection is left out; when none is left, the error says why.
   */
  'clients.parse': operation(
    z.object({ text: pasted }),
    z.object({ connections: z.array(z.object({ name: z.string(), target, problems })) }),
  ),
  /** Saves nothing and runs nothing. */
  'clients.previewImport': operation(importFrom, importResult),
  /** Saves the previewed Connections that `keys` names, without waiting for their Checks. */
  'clients.import': operation(
    importFrom.extend({
      keys: z.array(z.string()),
      answers: z.record(z.string(), z.string()).default({}),
      /** Also applies the settings of an export. */
      settings: z.boolean().default(false),
    }),
    importResult,
  ),
  'clients.list': operation(nothing, z.object({ clients: z.array(client) })),
  /** Changes nothing, but waits for the first Check of the client's Connections. */
  'clients.previewConnect': operation(connecting, connectPlan),
  'clients.connect': operation(
    connecting.extend({
      /** Makes the Agent and gives the entries, and writes no file. */
      print: z.boolean().default(false),
    }),
    connectPlan.extend({ agent_id: z.string(), agent_name: z.string() }),
  ),
  'clients.undo': operation(
    z.object({ client: clientId }),
    z.object({
      client: clientId,
      client_name: z.string(),
      file: z.string(),
      restored: z.array(z.string()),
      /** The Agent's name, if it stays: the user made it, or changed it. */
      kept_agent: z.string().nullable(),
      /** Each way in which the client is not as it was. */
      problems,
    }),
  ),
}
