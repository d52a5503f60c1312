import type { Socket } from 'node:net'
import type { JsonObject } from '../../../mcp/json.ts'
import type { Failure, ServerInfo } from '../../../shared/contract/checks.ts'
import type { Progress } from '../../../shared/contract/events.ts'
import type { WireEntry } from '../../../shared/contract/sources.ts'
import type { HttpTarget, Target } from '../../../shared/contract/target.ts'
import type { ContractName } from '../../../shared/domain.ts'
import type { Clock } from '../base/clock.ts'

export type Environment = Readonly<Record<string, string | undefined>>

export interface UpstreamOptions {
  /**
   * The target with its secrets and variables filled in, asked for before each new session.
   * It may throw a `CheckFailure`, for an unset variable or a locked keychain.
   */
  target: () => Promise<Target>
  /** Asked at each use: changing the contract does not end a child. */
  contract: () => ContractName
  clock: Clock
  /** The engine's own environment, for proxy settings and a child's safe variables. */
  env: Environment
  /** The login shell's environment, read once. */
  shellEnv: () => Promise<Environment>
  /** The revision of the last successful Check, which saves probing for the era. */
  knownRevision?: string
  /** Hides known secrets. Text is masked before it is cut, so that no part of one is left. */
  mask: (text: string) => string
  /** Every message and stderr line, whole and unmasked. */
  onWire?: (kind: WireEntry['kind'], text: string) => void
  /**
   * The server announced a new list, or a Call had to renew the child or the MCP session.
   * Without it, no stream for announcements is opened.
   */
  onStale?: () => void
  /** Supplies the tokens of a target whose auth mode is `oauth`. */
  oauth?: (target: HttpTarget) => Promise<Bearer>
  /** Replaces the system's resolver and sockets. */
  network?: Network
}

export interface Network {
  resolve(host: string): Promise<string[]>
  /** A socket on its way to whichever of these addresses answers first. */
  connect(addresses: string[], port: number): Socket
}

/** OAuth access tokens. A promise rejects with a `CheckFailure`, whose fix may be `sign_in`. */
export interface Bearer {
  /** A promise only when the token must be fetched first; undefined before any sign-in. */
  token(): string | undefined | Promise<string | undefined>
  /** Gives a new token after a 401 to `token`. After a 403 that asks for more scope, it rejects. */
  renew(token: string | undefined, status: number, challenge: string): Promise<string>
}

/** One entry of a server's list: any JSON value, not yet judged. */
export interface ListedTool {
  /** Undefined when the entry has no string `name`. */
  name: string | undefined
  /** Compact JSON with every digit kept. */
  json: string
}

export interface Listing {
  protocolVersion: string
  server: ServerInfo
  tools: ListedTool[]
  warnings: string[]
}

/** An argument that `x-mcp-header` mirrors into `Mcp-Param-<header>`. */
export interface HeaderParameter {
  header: string
  path: string[]
}

export interface UpstreamCall {
  name: string
  /** The text of a JSON object, sent as it is. */
  argumentsJson: string
  /** The same, parsed. */
  arguments: JsonObject
  headerParameters: readonly HeaderParameter[]
  /** The caller's `_meta`, without the protocol's own keys. */
  meta?: JsonObject
  /** How long the Call may go without progress. */
  idleMs: number
  onProgress?: (progress: Progress) => void
}

/** What became of one `tools/call`. `detail` names the cause, and may hold secrets. */
export type Delivery =
  /** `json` is the server's own text of `value`, and alone keeps the digits of long numbers. */
  | { kind: 'result'; value: JsonObject; json: string }
  | { kind: 'rpc_error'; code: number; message: string }
  /** The server provably did not run it. */
  | { kind: 'unsent'; reason: 'cancelled' | 'login_required' | 'not_sent'; detail: string }
  /** HTTP 3xx or 4xx without a JSON-RPC answer to this request. */
  | { kind: 'refused'; detail: string }
  /** The server may have run it. */
  | {
      kind: 'lost'
      reason: 'cancelled' | 'interrupted' | 'timeout' | 'connection_lost' | 'invalid_response'
      detail: string
    }

export interface CallInFlight {
  /** Never rejects. */
  delivery: Promise<Delivery>
  /** Whether the server may have it by now. */
  readonly sent: boolean
  cancel(): void
}

/** One Source's server. It connects on demand, and again whenever the session or child is lost. */
export interface Upstream {
  /** Reads every page within a Check's time, page, count and size limits, or throws `CheckFailure`. */
  list(): Promise<Listing>
  /** Sends the Call at most once. */
  call(request: UpstreamCall): CallInFlight
  /** Lets running Calls finish, then closes. */
  retire(): Promise<void>
  /**
   * Ends the session and the child's whole process tree, for good. Calls that were sent end as
   * `interrupted`, the others as `cancelled`.
   */
  close(): Promise<void>
}

export class CheckFailure extends Error {
  readonly failure: Failure

  constructor(failure: Failure) {
    super(failure.message)
    this.name = 'CheckFailure'
    this.failure = failure
  }
}
