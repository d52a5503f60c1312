import { z } from 'zod'
import { effect } from './effect.ts'
import { nothing, operation, time } from './operation.ts'

const heldId = z.string().regex(/^\d{1,16}$/, 'A Call id is a number, as in the list of held Calls')

/** A Call that a rule holds until somebody answers. All of its text is the Agent's or a server's. */
const heldCall = z.object({
  /** The Call's own id, under which it is recorded. */
  id: z.string(),
  agent_id: z.string(),
  agent_name: z.string(),
  source_id: z.string(),
  source_name: z.string(),
  native_tool_name: z.string(),
  model_tool_name: z.string().nullable(),
  client_name: z.string().nullable(),
  /** Only a bridge on this machine tells its folder. */
  folder: z.string().nullable(),
  /** The network address of a client on another machine. */
  remote: z.string().nullable(),
  /** The `run_id` of a Call from the Playground. */
  run_id: z.string().nullable(),
  /** What "this session" covers. `agent` is all of the Agent's requests that have no session. */
  session_kind: z.enum(['bridge', 'http', 'agent']),
  /** The start of `arguments_json`, without what looks like a credential or is not to be kept. */
  arguments_preview: z.string(),
  /** The very text that is sent, whole but for known secrets. It repeats no key. */
  arguments_json: z.string(),
  /** What else the client sends to the server with it: `_meta`, and answers given in advance. */
  extras_json: z.string().nullable(),
  /** Whether either text has a mask in the place of a secret that Toolwatch knows. */
  masked: z.boolean(),
  /** As rules estimate it: without the annotations that claim safety. */
  effect,
  /** The `ask` rules that hold it. */
  rule_ids: z.array(z.string()),
  /** The Call of unknown Outcome that it repeats, where a `--repeat` rule holds it. */
  repeats_call_id: z.string().nullable(),
  held_at: time,
  /** When it ends as `not_answered`. Time asleep moves this on. */
  expires_at: time,
})
export type HeldCall = z.output<typeof heldCall>

const heldSummary = heldCall.omit({ arguments_json: true, extras_json: true, masked: true })
export type HeldSummary = z.output<typeof heldSummary>

/** What a Call's record says of its having been held. */
export const recordedHold = z.object({
  /** `unanswered` is any end that came first: the time limit, its client, policy or a restart. */
  state: z.enum(['waiting', 'allowed', 'allowed_for_session', 'declined', 'unanswered']),
  rule_ids: z.array(z.string()),
  /** Not part of the Call's duration. Null while it waits, and when the engine was killed. */
  waited_ms: z.number().nullable(),
  /** What the Agent was told with `declined`. */
  note: z.string().nullable(),
})
export type RecordedHold = z.output<typeof recordedHold>

/** An answer fails with `not_found`, and says why, when the Call is no longer held. */
export const heldContract = {
  /** Oldest first. The topic `held` says when to read it again. */
  'held.list': operation(nothing, z.object({ calls: z.array(heldCall) })),
  /** The same without the texts, which may be MiBs each. */
  'held.summaries': operation(nothing, z.object({ calls: z.array(heldSummary) })),
  'held.get': operation(z.object({ id: heldId }), heldCall),
  /** Returns once the answer is recorded, without waiting for the server. */
  'held.allow': operation(
    z.object({
      id: heldId,
      /** Also allows this Tool from now on, against the same rules, until its session ends. */
      session: z.boolean().default(false),
    }),
    z.object({ id: z.string(), state: recordedHold.shape.state }),
  ),
  'held.decline': operation(
    z.object({
      id: heldId,
      note: z.string().trim().max(2000, 'A note can have at most 2,000 characters').default(''),
    }),
    z.object({ id: z.string(), state: recordedHold.shape.state }),
  ),
}
