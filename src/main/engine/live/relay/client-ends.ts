import type { ClientProfile } from '../../../../mcp/capabilities.ts'
import type { JsonObject } from '../../../../mcp/json.ts'
import type { ClientAnswer, ClientAnswers, Question, Questions } from '../../../../mcp/questions.ts'
import type { McpTaskState } from '../../../../mcp/tasks.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Delivery } from '../../upstream/types.ts'

/** A server's notification on its way to a client. Its numbers are exact. */
export interface News {
  method: string
  params: JsonObject | undefined
}

/** An MCP task that Toolwatch is following on a server. */
export interface FollowedTask {
  /** What the result that announced it held besides the task, such as a text for the model meanwhile. */
  readonly announced: JsonObject
  readonly state: McpTaskState
  /** Asks the server where it stands. Never rejects. */
  refresh(): Promise<void>
  /** Asks the server to cancel it, and gives what the server said. */
  requestCancel(): Promise<Delivery>
}

/** The client's end of one exchange. The gateway speaks the client's era behind it. */
export interface Requester {
  /** As of this request. */
  readonly profile: ClientProfile
  /** From which level up it wants logs, if it has said. */
  readonly logLevel: string | undefined
  /** The `task` of a legacy request that asks to be run as one. */
  readonly task: JsonObject | undefined
  /** Answers that a modern client gave unasked, as `membersOf` writes them. */
  readonly inputs: string | undefined
  /** Whether this question can be put to it within this request. */
  takes(question: Question): boolean
  /**
   * One round. The answers may lack a key, and may never come. `rivals` are the same client's other
   * requests that may have caused it instead.
   */
  ask(questions: Questions, withdrawn: AbortSignal, rivals?: Requester[]): Promise<ClientAnswers>
  /** A log, or another notification that came with the request. */
  tell(news: News): void
  /** The server has made the request an MCP task, or has news of that task. */
  onTask(task: FollowedTask): void
}

/** The client's end of a whole session: what belongs to no request. */
export interface SessionEnd {
  /** What a legacy client has set. */
  readonly logLevel: string | undefined
  subscriptionsAt(source: SourceRecord): Iterable<string>
  /** Undefined for a modern client, which can be asked only within a request. */
  ask(question: Question, withdrawn: AbortSignal): Promise<ClientAnswer> | undefined
  tell(source: SourceRecord, news: News): void
  /** A server that it uses may have other Tools now. */
  reviewLists(): void
  onEnded(): void
}
