import {
  EDGE_CHARACTERS,
  type IdJson,
  isRpcId,
  readMessages,
  type RpcMessage,
  type RpcNotification,
} from '../../mcp/messages.ts'
import { methodRow, type MethodRow } from '../../mcp/methods.ts'

/** What the bridge keeps of a request. The parsed value is let go, since it can be large. */
export interface BridgedRequest {
  kind: 'request'
  /** Passed on as it came. */
  text: string
  id: IdJson
  method: string
  /** Undefined for a method that Toolwatch does not know. */
  row: MethodRow | undefined
}

export type BridgedMessage = BridgedRequest | Exclude<RpcMessage, { kind: 'request' }>

const CALL = 'tools/call'
const PLAIN_ID = String.raw`"id":(0|[1-9]\d{0,14}|"[\w-]{1,64}")`
const VERSION = String.raw`"jsonrpc":"2\.0"`
const ID_FIRST_CALL = new RegExp(String.raw`^\{${VERSION},${PLAIN_ID},"method":"${CALL}",`)
const CALL_START = `{"method":"${CALL}",`
const ID_LAST = new RegExp(String.raw`,${VERSION},${PLAIN_ID}\}$`)

export function bridgedRequest(text: string, id: IdJson, method: string): BridgedRequest {
  return { kind: 'request', text, id, method, row: methodRow(method) }
}

/** Knows a Call in the forms that the SDKs write by its two ends. Only the engine parses the rest. */
export function plainCall(line: string): BridgedRequest | undefined {
  const found = line.startsWith(CALL_START)
    ? ID_LAST.exec(line.slice(-EDGE_CHARACTERS))
    : ID_FIRST_CALL.exec(line)
  return found?.[1] === undefined ? undefined : bridgedRequest(line, found[1], CALL)
}

/**
 * The messages of one line. Those of a batch travel separately, so that each can be cancelled or
 * repeated without the others. Throws when the line is not JSON.
 */
export function readLine(line: string): BridgedMessage[] {
  return readMessages(line).map((message) => {
    if (message.kind !== 'request') return message
    const { text, id, method, value } = message
    if (isRpcId(value.id)) return bridgedRequest(text, id, method)
    return { kind: 'invalid', id: undefined, text, value }
  })
}

/** How the engine starts its answers, and the notifications that come in numbers. */
const ENGINE_START = new RegExp(
  String.raw`^\{${VERSION},(?:${PLAIN_ID},"(result|error)":|"method":"notifications/(?:progress|message)")`,
)

export type EngineMessage =
  | { kind: 'answer'; id: IdJson; failed: boolean }
  | { kind: 'question'; id: IdJson }
  | RpcNotification

/** What the bridge has to know of a line from the engine. Undefined when it only passes it on. */
export function readEngineLine(line: string): EngineMessage | undefined {
  const start = ENGINE_START.exec(line)
  if (start) {
    const id = start[1]
    return id === undefined ? undefined : { kind: 'answer', id, failed: start[2] === 'error' }
  }
  const [message] = readMessages(line)
  if (message?.kind === 'request') return { kind: 'question', id: message.id }
  if (message?.kind !== 'answer') return message?.kind === 'notification' ? message : undefined
  return { kind: 'answer', id: message.id, failed: 'error' in message.value }
}
