import type { RpcError } from '../../../../mcp/errors.ts'
import { type IdJson, idJsonOf, type RpcNotification } from '../../../../mcp/messages.ts'
import type { ClientLaunch } from '../../../engine/live/sessions/client-sessions.ts'

/**
 * What a bridge names in `Upgrade` at `/mcp` or `/mcp/SOURCE`. Once the engine has agreed, the
 * bridge sends one line with its hello. After that each line, either way, is one JSON-RPC message.
 */
export const BRIDGE_PROTOCOL = 'toolwatch-bridge/1'

/** `key` is the same on every connection of one bridge process. */
export type BridgeHello =
  /** `proof` is `proofOf` the key. It shows that the bridge can read the data folder. */
  | { key: string; proof: string; launch: ClientLaunch }
  /** From another machine. Both ends then `keepPulse`, with empty lines, which are not counted. */
  | { key: string; pulse: true }

/**
 * Starts a line that the engine means for the bridge itself. No JSON starts so, and therefore no
 * message that is relayed from a server can pass for one.
 */
export const NOTICE_MARK = '!'

/** A bridge's lines are counted from 1, its hello included. */
export type BridgeNotice =
  /** Nothing was done with this request, so it may be sent again. */
  | { kind: 'not_taken'; line: number }
  /** Nothing was done with this line, which may not even have been parsed. */
  | { kind: 'refused'; line: number; error: RpcError }
  /** This request was taken, and will get no answer. */
  | { kind: 'unanswered'; line: number }
  /** The last line. Nothing was done with those after `linesRead`. `refusal` says not to come back. */
  | { kind: 'closing'; linesRead: number; refusal?: string }

/**
 * The bridge's own notification that its client has closed its input, as one does to quit. It holds
 * for the connection's later requests too, which may have been waiting in the bridge.
 */
export const INPUT_ENDED = 'notifications/toolwatch/input_ended'

/** The id of the request that a notification cancels, if it is a cancellation. */
export function cancelledBy({ method, params, text }: RpcNotification): IdJson | undefined {
  return method === 'notifications/cancelled'
    ? idJsonOf(params.requestId, text, 'params', 'requestId')
    : undefined
}
