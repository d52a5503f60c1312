import { isJsonObject, type JsonObject } from '../../../../../mcp/json.ts'
import { type Fault, isTemporary } from '../../../upstream/fault.ts'
import type { RpcReply } from '../../../upstream/transport.ts'
import type { Asked } from './transcript.ts'

export type Answer = { status?: number | undefined } & (
  | { kind: 'result'; value: JsonObject; text: string }
  | { kind: 'error'; code: number; message: string; data: unknown }
  /** The server left it unanswered. `why` is a sentence. */
  | { kind: 'none'; why: string }
  /** Nothing can be held against the server. `why` is absent if another rule tells of it. */
  | { kind: 'unknown'; why?: string }
)

/** A missing right, load, or a limit of Toolwatch's own. */
export function isExcused(status: number | undefined, fault?: Fault): boolean {
  if (status === 401 || status === 403 || isTemporary(status)) return true
  return ['auth', 'limit', 'dns', 'tls'].includes(fault?.failure.stage ?? '')
}

/** The result of a reply with a wrong id is still read, so that one fault does not hide the rest. */
export function answerOf(reply: RpcReply | undefined, asked: Asked, silence: string): Answer {
  const { status, stray } = asked
  if (reply?.kind === 'result') return { ...reply, status }
  if (reply?.kind === 'error' && !isExcused(status)) return { ...reply, status }
  if (reply?.kind === 'error')
    return { kind: 'unknown', why: `The server answered HTTP ${status}.` }
  const fault = reply?.fault
  if (fault && isExcused(status, fault)) return { kind: 'unknown', why: fault.message }
  if (stray && (status ?? 0) < 400) {
    const { result } = stray.message
    return isJsonObject(result)
      ? { kind: 'result', value: result, text: stray.text }
      : { kind: 'unknown' }
  }
  return { kind: 'none', why: fault?.message ?? silence, status }
}
