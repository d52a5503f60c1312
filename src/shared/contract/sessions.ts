import { z } from 'zod'
import { operation, reference, time } from './operation.ts'
import { source } from './sources.ts'

const liveSession = z.object({
  /** Good only while this engine runs, like a process's `id`. */
  id: z.int(),
  /** A bridge process, an MCP session over HTTP, or an Agent's HTTP requests that have neither. */
  kind: z.enum(['bridge', 'http', 'agent']),
  agent_id: z.string(),
  agent_name: z.string(),
  /** What the client says of itself. */
  client_name: z.string().nullable(),
  client_version: z.string().nullable(),
  protocol_version: z.string(),
  /** The Source of a Source endpoint. Null at the combined endpoint. */
  source_id: z.string().nullable(),
  source_name: z.string().nullable(),
  /** Where the client started its bridge. */
  folder: z.string().nullable(),
  /** Where a member's session on the team port began. Null on this machine. */
  remote_address: z.string().nullable(),
  started_at: time,
  process_ids: z.array(z.int()),
})
export type LiveSession = z.output<typeof liveSession>

/** A running command, or the upstream session with a server that is reached by URL. */
const liveProcess = z.object({
  id: z.int(),
  /** Null for a server that is reached by URL. */
  pid: z.int().nullable(),
  source_id: z.string(),
  source_name: z.string(),
  share: source.shape.share,
  /** Who uses it. Nobody: it is Toolwatch's own copy, for Checks and the Playground. */
  session_ids: z.array(z.int()),
  /** Of the process and all that it has started. Null when it was not asked for or cannot be read. */
  memory_bytes: z.int().nullable(),
  /** How many processes that memory is of. */
  tree_size: z.int().nullable(),
})
export type LiveProcess = z.output<typeof liveProcess>

const sessionList = z.object({ sessions: z.array(liveSession), processes: z.array(liveProcess) })
export type SessionList = z.output<typeof sessionList>

export const sessionsContract = {
  /** Oldest first. */
  'sessions.list': operation(
    z.object({
      /** Only this Source's processes, and the sessions that use one or are at its endpoint. */
      source: reference.optional(),
      /** False answers at once, without asking the operating system. */
      memory: z.boolean().default(true),
    }),
    sessionList,
  ),
}
