import { z } from 'zod'
import { CALL_KINDS } from '../call-kinds.ts'
import { OUTCOME_FILTERS, REASONS } from '../domain.ts'
import { callSelection } from './analytics.ts'
import { call } from './calls.ts'
import { effect } from './effect.ts'
import { recordedHold } from './held.ts'
import { operation, time } from './operation.ts'

const callId = z.string().regex(/^\d{1,16}$/, 'A Call id is a number, as in the list of Calls')

const paging = z.object({
  limit: z.int().min(1).max(10_000).default(50),
  /** The `next_cursor` of the page before. */
  cursor: z
    .string()
    .regex(/^\d{1,16}$/, 'This is not a cursor from an earlier page')
    .optional(),
})
const nextPage = z.object({ next_cursor: z.string().nullable() })

const queueQuery = callSelection.extend({ reason: z.enum(REASONS).optional(), ...paging.shape })

const callQuery = queueQuery.extend({
  outcome: z.enum(OUTCOME_FILTERS).optional(),
  /** `tool` leaves out the reads of prompts and resources, as Analytics does. So does `counted`. */
  kind: z.enum(CALL_KINDS).optional(),
  /** Each word must be the Call's id, or occur in its names, payloads, rounds, reason or error. */
  query: z.string().max(2000, 'A search can have at most 2,000 characters').optional(),
  /** Only the Calls that have no Source, or no model name. */
  without: z.enum(['source', 'name']).optional(),
  task: z.string().min(1).optional(),
  /** False leaves the Playground's Calls out, as Analytics does, unless it is named as `agent`. */
  playground: z.boolean().default(true),
})
export type CallQuery = z.output<typeof callQuery>

const note = z.string().trim().max(2000)
const verdict = z.enum(['ran', 'did_not_run'])

/** What the user found out about a Call whose Outcome is unknown. */
const resolution = z.object({ verdict, note: z.string(), resolved_at: time })
export type Resolution = z.output<typeof resolution>

/** The client that a Call came from, in its own words. Only a bridge tells its folder. */
const recordedSession = z.object({
  client_name: z.string().nullable(),
  client_version: z.string().nullable(),
  folder: z.string().nullable(),
})
export type RecordedSession = z.output<typeof recordedSession>

/** A question that the server put to the client during a Call, and the answer. */
const recordedRound = z.object({
  /** Such as `elicitation/create`, `sampling/createMessage` or `roots/list`. */
  method: z.string(),
  asked_at: time,
  state: z.enum(['waiting', 'answered', 'unanswered']),
  /** Null while it waits, and when the Call ended first. */
  waited_ms: z.number().nullable(),
  /** The request's parameters and the client's result, as JSON text like a Call's payloads. */
  question_json: z.string().nullable(),
  question_masked: z.boolean(),
  question_cut: z.boolean(),
  answer_json: z.string().nullable(),
  answer_masked: z.boolean(),
  answer_cut: z.boolean(),
})
export type RecordedRound = z.output<typeof recordedRound>

export const recordedCall = call.extend({
  kind: z.enum(CALL_KINDS),
  /** The prompt's name or the resource's URI. A read has no Tool names. */
  read_name: z.string().nullable(),
  /** Null when nothing is known of the client, as for the Playground. */
  session: recordedSession.nullable(),
  /** How many questions the server has asked. */
  round_count: z.int(),
  /** It is running, and a question is still open. */
  waiting: z.boolean(),
  /** Null unless a rule held it. */
  hold: recordedHold.nullable(),
  resolution: resolution.nullable(),
})
export type RecordedCall = z.output<typeof recordedCall>

const callDetail = recordedCall.extend({
  /** JSON text, which keeps every digit; not valid JSON when cut. Null when not retained. */
  arguments_json: z.string().nullable(),
  arguments_masked: z.boolean(),
  arguments_cut: z.boolean(),
  result_json: z.string().nullable(),
  result_masked: z.boolean(),
  result_cut: z.boolean(),
  /** The definition that the Call was made against. */
  definition_json: z.string().nullable(),
  /** Oldest first. Fewer than `round_count` only past the limit on rounds. */
  rounds: z.array(recordedRound),
  /** The id of the rule that denied it, or of the limit that blocked it. */
  refused_by: z.string().nullable(),
  /** Null for a read. */
  effect: effect.nullable(),
})
export type CallDetail = z.output<typeof callDetail>

const task = z.object({
  id: z.string(),
  agent_id: z.string(),
  agent_name: z.string(),
  started_at: time,
  last_call_at: time,
  /** That of its newest Call. Only a trace id brings several sessions into one Task. */
  session: recordedSession.nullable(),
  /** The native name of its first Call's Tool, or else what was called or read. */
  first_tool_name: z.string().nullable(),
  /** Running Calls and reads included. */
  calls: z.int(),
  running: z.int(),
  /** Those of the running Calls that wait for the client's answer. */
  waiting: z.int(),
  succeeded: z.int(),
  failed: z.int(),
  outcome_unknown: z.int(),
})
export type Task = z.output<typeof task>

export const tasksContract = {
  /** Newest first, running Calls included. */
  'calls.list': operation(
    callQuery,
    nextPage.extend({
      calls: z.array(recordedCall),
      /** Set when the period or the Task reaches back before this time, whose Calls are counted but gone. */
      retained_since: time.nullable(),
    }),
  ),
  'calls.get': operation(z.object({ id: callId }), callDetail),
  /** The unreviewed `outcome_unknown` Calls, newest first. */
  'calls.unknown': operation(
    queueQuery,
    nextPage.extend({ calls: z.array(recordedCall), total: z.int() }),
  ),
  /** Marks all of the Calls or none. A null `verdict` puts them back in the queue. */
  'calls.resolve': operation(
    z.object({
      ids: z.array(callId).min(1).max(10_000),
      verdict: verdict.nullable(),
      note: note.default(''),
      /** By Call id: what is noted for that Call alone, above `note`. */
      notes: z.record(callId, note).default({}),
    }),
    z.object({ calls: z.array(recordedCall) }),
  ),
  /** The Tasks that hold a matching Call, the one with the newest such Call first. */
  'tasks.list': operation(callQuery, nextPage.extend({ tasks: z.array(task) })),
}
