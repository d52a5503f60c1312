import { expect } from 'vitest'
import { ROOTS } from './clients.ts'
import { SIGN_IN } from './surface.ts'

const exchange = (method, params, answer) => ({ question: { method, params }, answer })
const form = (message, answer) =>
  exchange(
    'elicitation/create',
    {
      mode: 'form',
      message,
      requestedSchema: {
        type: 'object',
        properties: { name: { type: 'string', title: 'Name' }, age: { type: 'integer' } },
        required: ['name'],
      },
    },
    answer,
  )
const messages = [{ role: 'user', content: { type: 'text', text: 'Is it raining in Zürich?' } }]

/** Questions that a server may ask, each with the answer that the client will give. */
export const FORM = form('Who are you?', { action: 'accept', content: { name: 'Zoë', age: 41 } })
export const DECLINED_FORM = form('Purge everything?', { action: 'decline' })
export const VISIT = exchange('elicitation/create', SIGN_IN, { action: 'accept' })
export const LIST_ROOTS = exchange('roots/list', undefined, { roots: ROOTS })
export const SAMPLE = exchange(
  'sampling/createMessage',
  { messages, maxTokens: 50, systemPrompt: 'Be brief.', modelPreferences: { speedPriority: 0.5 } },
  { role: 'assistant', model: 'm-1', stopReason: 'endTurn', content: { type: 'text', text: 'No' } },
)
export const SAMPLE_WITH_TOOLS = exchange(
  'sampling/createMessage',
  { messages, maxTokens: 60, tools: [{ name: 'weather', inputSchema: { type: 'object' } }] },
  {
    role: 'assistant',
    model: 'm-1',
    stopReason: 'toolUse',
    content: [{ type: 'tool_use', id: 'use-1', name: 'weather', input: { city: 'Zürich' } }],
  },
)

export const questionsOf = (exchanges) => exchanges.map(({ question }) => question)

/** What a question asks, without what an era adds to it. */
function essenceOf({ method, params: { _meta, elicitationId: _id, ...params } = {} }) {
  return { method, params }
}

/**
 * Has the client give each question its own answer. The function returned checks that the client
 * was asked exactly these, and that the server got the answers in the order of its questions.
 */
export function prepareAnswers(client, exchanges) {
  const keyOf = ({ method, params }) => `${method} ${params?.message} ${params?.maxTokens}`
  client.reply = (asked) =>
    exchanges.find(({ question }) => keyOf(question) === keyOf(asked)).answer
  return (received) => {
    const sorted = (questions) =>
      questions.map(essenceOf).toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)))
    expect(received.map(({ _meta, ...answer }) => answer)).toEqual(exchanges.map((it) => it.answer))
    expect(sorted(client.asked)).toEqual(sorted(questionsOf(exchanges)))
  }
}
