import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { memberText } from '../../../../mcp/json.ts'
import type { ClientAnswer } from '../../../../mcp/questions.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { SafetyCheck } from './safety.ts'

function withheld(cause: string): ClientAnswer {
  const message = `Toolwatch did not send the answer, because ${cause}.`
  return { error: { code: ERROR_CODE.server, message } }
}

export const NO_LONGER_ALLOWED = withheld('its settings no longer allow this request')
const SECRET_IN_ANSWER = withheld('it holds a secret that is not this server’s')

export function answerText(answer: ClientAnswer): string {
  if ('resultJson' in answer) return answer.resultJson
  return `{"error":${typeof answer.error === 'string' ? answer.error : JSON.stringify(answer.error)}}`
}

/** An answer goes to a server like any arguments, so it passes the same check. */
export function safeAnswer(
  answer: ClientAnswer,
  source: SourceRecord,
  safety: SafetyCheck,
): ClientAnswer {
  return safety.stops(answerText(answer), source) ? SECRET_IN_ANSWER : answer
}

/** Whether the client could not answer, or its person would not. */
export function saysNo(answer: ClientAnswer): boolean {
  if ('error' in answer) return true
  const action = memberText(answer.resultJson, 'action')
  return action === '"decline"' || action === '"cancel"'
}
