import { memberText } from '../../mcp/json.ts'
import type { Ending } from './gateway.ts'
import { errorAnswer, failedCall, INTERNAL_ERROR, type Message } from './message.ts'

const MAY_HAVE_RUN =
  'Toolwatch stopped before this Call was answered. The Tool may have run: check before you retry.'
const TOKEN_REFUSED =
  'Toolwatch refused this client’s token, which was rotated or removed. Run `toolwatch connect` for this client again.'

export function unreachable(cause: string): string {
  return `Toolwatch could not be reached, and nothing was sent. ${cause}`
}

/** An answer for each request in `message`, so that the client never waits in vain. */
export function answersSaying(message: Message, text: string): string[] {
  return message.ids.map((id) =>
    message.method === 'tools/call'
      ? failedCall(id, text, message.revision !== undefined)
      : errorAnswer(id, INTERNAL_ERROR, text),
  )
}

function jsonRpcError(body: string): string | undefined {
  try {
    JSON.parse(body)
    return memberText(body, 'jsonrpc') && memberText(body, 'error')
  } catch {
    return undefined
  }
}

/** For an exchange that ended without an answer. */
export function answersFor(message: Message, ending: Ending): string[] {
  if (ending.kind === 'not_taken') return answersSaying(message, unreachable('It is stopping.'))
  if (ending.kind !== 'refused' || ending.status >= 500) {
    return answersSaying(message, message.holdsCall ? MAY_HAVE_RUN : 'Toolwatch gave no answer.')
  }
  if (ending.status === 401) return answersSaying(message, TOKEN_REFUSED)
  const error = jsonRpcError(ending.body)
  if (error) return message.ids.map((id) => `{"jsonrpc":"2.0","id":${id},"error":${error}}`)
  return answersSaying(message, `Toolwatch refused the request with HTTP ${ending.status}.`)
}
