import { z } from 'zod'
import { answering, call, returned } from './calls.ts'
import { nothing, operation, reference, time } from './operation.ts'

// The Playground is a client of each Source. What a server says stays JSON text in MCP's own
// spelling, which keeps every digit, and has known secrets masked.

const oneSource = z.object({ source: reference })

/** The client that the Playground plays. */
const playgroundClient = z.object({
  /** The known client that the other fields were taken from, whose name the server is told. */
  preset: z.string().nullable(),
  /** Null takes the newest that the server speaks. A given one never falls back. */
  revision: z.string().nullable(),
  capabilities_json: z.string(),
  /** The folders that answer `roots/list`. */
  roots: z.array(z.string()),
  log_level: z.string().nullable(),
})
export type PlaygroundClient = z.output<typeof playgroundClient>

/** What a server has asked, and waits for. */
const openQuestion = z.object({
  id: z.string(),
  /** Null when it belongs to no run. */
  run_id: z.string().nullable(),
  /** The other runs that may have caused it. Over stdio a legacy server does not say which did. */
  rival_run_ids: z.array(z.string()),
  method: z.string(),
  params_json: z.string(),
  asked_at: time,
})
export type OpenQuestion = z.output<typeof openQuestion>

const followedMcpTask = z.object({
  run_id: z.string(),
  status: z.string(),
  status_message: z.string().nullable(),
  updated_at: time,
})

const serverLog = z.object({
  at: time,
  run_id: z.string().nullable(),
  level: z.string(),
  logger: z.string().nullable(),
  data_json: z.string(),
})
export type ServerLog = z.output<typeof serverLog>

const greeting = z.object({
  revision: z.string(),
  server_info_json: z.string(),
  capabilities_json: z.string(),
  instructions: z.string().nullable(),
})

const watching = z.object({
  folder: z.string(),
  /** Files that the server seems to write itself. They cause no restart. */
  ignored: z.array(z.string()),
  /** The latest restart that a changed file caused. `count` grows with each. */
  last: z
    .object({
      count: z.number(),
      at: time,
      files: z.array(z.string()),
      /** The Check's failure, if the server no longer starts. */
      failure: z.string().nullable(),
      /** Catalog versions, as `history.diff` takes them. Equal when nothing changed. */
      from_version: z.number().nullable(),
      to_version: z.number().nullable(),
    })
    .nullable(),
})

const playgroundState = z.object({
  client: playgroundClient,
  /** Null until the Playground's session has shaken hands. */
  greeting: greeting.nullable(),
  /** Everyone shares one process, so the client cannot be chosen and a restart cuts Agents off. */
  shared: z.boolean(),
  /** The strict contract holds back all but Tools, and the client cannot be chosen. */
  tools_only: z.boolean(),
  /** Grows whenever a list may have changed: by a restart, a new client or `list_changed`. */
  lists_revision: z.number(),
  /** Grows when its process or session is replaced: by a restart, a new client or new settings. */
  restarts: z.number(),
  questions: z.array(openQuestion),
  mcp_tasks: z.array(followedMcpTask),
  /** Oldest first, and only the latest few hundred. */
  logs: z.array(serverLog),
  subscriptions: z.array(
    z.object({ uri: z.string(), updates: z.number(), updated_at: time.nullable() }),
  ),
  watching: watching.nullable(),
})
export type PlaygroundState = z.output<typeof playgroundState>

const ended = call
  .pick({ outcome: true, reason: true, error: true, duration_ms: true })
  .extend(returned.shape)

export const playgroundSessionContract = {
  /** Starts nothing. Read it again when the topic `playground` changes. */
  'playground.state': operation(oneSource, playgroundState),
  /**
   * Changes the fields given. A new revision or new capabilities start a new session. `preset`
   * fills in those two, and null brings back their defaults. Changing one alone drops the preset.
   */
  'playground.setClient': operation(
    oneSource.extend(playgroundClient.partial().shape),
    playgroundState,
  ),
  /** Every page of what the Playground's own session is offered. It connects if need be. */
  'playground.list': operation(
    oneSource.extend({ list: z.enum(['tools', 'prompts', 'resources', 'templates']) }),
    z.object({ entries_json: z.array(z.string()) }),
  ),
  /** Gets a prompt or reads a resource, and records that. */
  'playground.read': operation(
    oneSource.extend(answering.shape).extend({
      method: z.enum(['prompts/get', 'resources/read']),
      params_json: z.string(),
    }),
    ended.extend({ id: call.shape.id }),
  ),
  /** Sends `{method, params}` for a method that has no operation of its own. It is not recorded. */
  'playground.send': operation(
    oneSource.extend(answering.shape).extend({ request_json: z.string() }),
    ended,
  ),
  /** Takes the parameters of `completion/complete`. Empty if the server has no completions. */
  'playground.complete': operation(
    oneSource.extend({ params_json: z.string() }),
    z.object({ values: z.array(z.string()), has_more: z.boolean() }),
  ),
  'playground.subscribe': operation(
    oneSource.extend({ uri: z.string(), on: z.boolean() }),
    playgroundState,
  ),
  /** A null result declines. A question that was answered or withdrawn is `not_found`. */
  'playground.answer': operation(
    z.object({ question: z.string(), result_json: z.string().nullable() }),
    nothing,
  ),
  /** Ends the Playground's own process or session, and Checks the Source through a new one. */
  'playground.restart': operation(oneSource, z.object({ failure: z.string().nullable() })),
  /** Does the same whenever a file changes in a command's folder. */
  'playground.watch': operation(oneSource.extend({ on: z.boolean() }), playgroundState),
}
