import { mirroredHeaders } from '../../mcp/headers.ts'
import { memberText } from '../../mcp/json.ts'
import { type IdJson, idJsonOf, readMessages, type RpcMessage } from '../../mcp/messages.ts'
import { revisionNamedIn } from '../../mcp/meta.ts'
import { methodRow, type MethodRow } from '../../mcp/methods.ts'

/** What the bridge keeps of a client's message. The parsed value is let go, since it can be large. */
export interface BridgedMessage {
  /** Passed on as it came. */
  text: string
  method: string | undefined
  /** Undefined for a method that Toolwatch does not know. */
  row: MethodRow | undefined
  /** Undefined when it awaits no answer. */
  id: IdJson | undefined
  /** The id of the request that it cancels, if it is a cancellation. */
  cancels: IdJson | undefined
  /** Only a modern message has headers of its own. A legacy one takes its session's. */
  modernHeaders: Record<string, string> | undefined
}

function byName(headers: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    headers.flatMap((name, at) => (at % 2 === 0 ? [[name, headers[at + 1] ?? '']] : [])),
  )
}

function bridged(message: RpcMessage): BridgedMessage {
  const { text } = message
  const asks = message.kind === 'request' || message.kind === 'notification'
  const { method, params } = asks ? message : { method: undefined, params: {} }
  const revision = revisionNamedIn(params)
  return {
    text,
    method,
    row: methodRow(method),
    id: message.kind === 'request' || message.kind === 'invalid' ? message.id : undefined,
    cancels:
      method === 'notifications/cancelled'
        ? idJsonOf(params.requestId, text, 'params', 'requestId')
        : undefined,
    modernHeaders:
      revision === undefined ? undefined : byName(mirroredHeaders(revision, method ?? '', params)),
  }
}

/**
 * The messages of one line. Those of a batch travel separately, so that each can be cancelled or
 * repeated without the others. Throws when the line is not JSON.
 */
export function readLine(line: string): BridgedMessage[] {
  return readMessages(line).map(bridged)
}

export function isAnswer(text: string): boolean {
  return memberText(text, 'method') === undefined
}
