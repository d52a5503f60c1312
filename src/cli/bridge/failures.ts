import { ERROR_CODE } from '../../mcp/errors.ts'
import { memberText, parseObject } from '../../mcp/json.ts'
import { errorMessage, type IdJson, resultMessage } from '../../mcp/messages.ts'
import { COMPLETE, failedResult } from '../../mcp/results.ts'
import type { TripEnd } from './gateway-client.ts'
import type { BridgedMessage } from './message.ts'

const MAY_HAVE_RUN =
  'The connection to Toolwatch ended before this Call was answered. The Tool may have run: check before you retry.'
const TOKEN_REFUSED =
  'Toolwatch refused this client’s token, which was rotated or removed. Run `toolwatch connect` for this client again.'
export const NO_ROOM =
  'This client has too much in requests that are not answered yet. Nothing was sent. Try again when they have ended.'

export function unreachable(cause: string): string {
  return `Toolwatch could not be reached, and nothing was sent. ${cause}`
}

/** The bridge's own answer to a request, so that the client never waits in vain. */
export function answerSaying(message: BridgedMessage, id: IdJson, text: string): string {
  if (message.row?.recordedAs !== 'call') {
    return errorMessage(id, { code: ERROR_CODE.internal, message: text })
  }
  const result = { ...(message.modernHeaders && COMPLETE), ...failedResult(text) }
  return resultMessage(id, JSON.stringify(result))
}

/** For a trip that ended without an answer. */
export function answerFor(message: BridgedMessage, id: IdJson, end: TripEnd): string {
  const saying = (text: string): string => answerSaying(message, id, text)
  if (end.kind === 'not_taken') return saying(unreachable('It is stopping.'))
  if (end.kind !== 'refused' || end.status >= 500) {
    return saying(message.row?.repeatable === false ? MAY_HAVE_RUN : 'Toolwatch gave no answer.')
  }
  if (end.status === 401) return saying(TOKEN_REFUSED)
  const error = parseObject(end.body)?.jsonrpc ? memberText(end.body, 'error') : undefined
  if (error) return errorMessage(id, error)
  return saying(`Toolwatch refused the request with HTTP ${end.status}.`)
}
