import type { JsonObject } from '../../../mcp/json.ts'
import type { Progress } from '../../../shared/contract/events.ts'
import type { Fault } from './fault.ts'

export interface Result {
  kind: 'result'
  value: JsonObject
  /** The whole message. */
  text: string
  /** The text of `value`, when it was found without a search. */
  json?: string
  /** For `tools/list`: the unparsed entries, which `value.tools` then lacks. */
  entries?: string[]
}

export interface RpcError {
  kind: 'error'
  code: number
  message: string
  data: unknown
}

export type Reply = Result | RpcError | { kind: 'fault'; fault: Fault }

/** A JSON-RPC request, from its writing to its one Reply. */
export interface Outgoing {
  readonly id: number
  readonly method: string
  readonly body: string
  /** Names and values in turn, for the transports that have headers. */
  readonly headers: readonly string[]
  /** Whether the server may have run it. Only the transport sets this. */
  sent: boolean
  settled: boolean
  /** The HTTP status of the response that carried the Reply. */
  status: number | undefined
  /** Set by the transport: stops sending the request, or reading its response. */
  abandon: (() => void) | undefined
  readonly onReply: (reply: Reply, request: Outgoing) => void
  readonly onProgress: ((progress: Progress) => void) | undefined
}

/** Carries messages to a server, and hands what comes back to an `Inbox`. */
export interface Transport {
  readonly kind: 'stdio' | 'http' | 'sse'
  send(request: Outgoing): void
  /** Sends a message that has no answer. Never rejects. */
  post(body: string): Promise<Fault | undefined>
  /** The `initialize` handshake settled on this revision. */
  agree?(revision: string): void
  /** Opens the stream on which a server older than 2026-07-28 speaks unasked. */
  listen?(): void
  /** What else is known about a server that does not answer. */
  evidence?(): string
  close(): Promise<void>
}
