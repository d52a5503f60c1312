import { type JsonObject, objectOf } from '../../../../mcp/json.ts'

export type QuestionKind = 'form' | 'url' | 'sampling' | 'other'

export function kindOf(method: string, { mode }: JsonObject): QuestionKind {
  if (method === 'elicitation/create') return mode === 'url' ? 'url' : 'form'
  return method === 'sampling/createMessage' ? 'sampling' : 'other'
}

/** MCP asks a client to fill in a form's defaults. */
function defaultsOf({ requestedSchema }: JsonObject): JsonObject {
  const fields = Object.entries(objectOf(objectOf(requestedSchema).properties))
  return Object.fromEntries(fields.map(([name, field]) => [name, objectOf(field).default]))
}

/** The protocol's result before the user has entered anything. */
export function blankAnswer(kind: QuestionKind, params: JsonObject): JsonObject {
  if (kind === 'form') return { action: 'accept', content: defaultsOf(params) }
  if (kind === 'url') return { action: 'accept' }
  if (kind === 'other') return {}
  const content = { type: 'text', text: '' }
  return { role: 'assistant', content, model: 'typed-by-hand', stopReason: 'endTurn' }
}
