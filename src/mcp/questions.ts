import type { Era } from './eras.ts'
import type { RpcError } from './errors.ts'
import { isJsonObject, type JsonObject, objectOf, parseExact } from './json.ts'
import { methodRow } from './methods.ts'

/** What a server asks of a client, in a form that knows no era. Its numbers are exact. */
export interface Question {
  method: string
  params: JsonObject | undefined
}

/** A client's answer to a question. An `error` that is being passed on may be JSON text. */
export type ClientAnswer = { resultJson: string } | { error: RpcError | string }

/** By the keys of `inputRequests`. */
export type Questions = ReadonlyMap<string, Question>
export type ClientAnswers = ReadonlyMap<string, ClientAnswer>

export function questionOf(value: unknown): Question {
  const { method, params } = objectOf(value)
  return { method: String(method), params: isJsonObject(params) ? params : undefined }
}

/** The `inputRequests` of a modern result, given as text. */
export function questionsIn(resultJson: string): Questions {
  const { inputRequests } = objectOf(parseExact(resultJson))
  return new Map(Object.entries(objectOf(inputRequests)).map(([key, it]) => [key, questionOf(it)]))
}

/** An `input_required` with neither a question nor a state asks only for the same request again. */
export function canBeContinued({ inputRequests, requestState }: JsonObject): boolean {
  return typeof requestState === 'string' || Object.keys(objectOf(inputRequests)).length > 0
}

/** The `inputResponses` among a modern request's exact parameters. */
export function answersIn({ inputResponses }: JsonObject): ClientAnswers {
  const given = Object.entries(objectOf(inputResponses))
  return new Map(given.map(([key, answer]) => [key, { resultJson: JSON.stringify(answer) }]))
}

/** Whether a modern client can be asked this. It may be asked only what it has declared. */
export function fitsInputRequest({ method }: Question, capabilities: JsonObject): boolean {
  const needed = methodRow(method)?.needs
  return needed !== undefined && isJsonObject(capabilities[needed])
}

/**
 * A modern answer has no form for an error, but an elicitation can say that nobody chose.
 * Undefined when there is no way to say it.
 */
export function inputResponseOf({ method }: Question, answer: ClientAnswer): string | undefined {
  if ('resultJson' in answer) return answer.resultJson
  return method === 'elicitation/create' ? '{"action":"cancel"}' : undefined
}

/** Only the legacy era gives a visit to a URL an id. */
export function questionIn(era: Era, question: Question): Question {
  const { method, params } = question
  if (method !== 'elicitation/create' || params?.mode !== 'url') return question
  const elicitationId = era === 'legacy' ? (params.elicitationId ?? crypto.randomUUID()) : undefined
  return { method, params: { ...params, elicitationId } }
}
