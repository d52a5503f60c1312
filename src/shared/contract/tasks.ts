import { z } from 'zod'
import { OUTCOME_FILTERS, REASONS } from '../domain.ts'
import { callSelection } from './analytics.ts'
import { call } from './calls.ts'
import { effect } from './effect.ts'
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
  /** Each word must be the Call's id, or occur in its Tool's names, arguments, result, reason or error. */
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

const recordedCall = call.extend({ resolution: resolution.nullable() })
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
  effect,
})
export type CallDetail = z.output<typeof callDetail>

const task = z.object({
  id: z.string(),
  agent_id: z.string(),
  agent_name: z.string(),
  started_at: time,
  last_call_at: time,
  /** The Tool of its first Call, as called. */
  first_tool_name: z.string().nullable(),
  /** Running Calls included. */
  calls: z.int(),
  running: z.int(),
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
