import { expect, test } from 'vitest'
import { roundInWords } from '../../../src/shared/words/rounds.ts'

const text = (value) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? null))

function words(method, question, answer) {
  const state = answer === undefined ? 'waiting' : 'answered'
  return roundInWords({ method, state, question_json: text(question), answer_json: text(answer) })
}

const FORM = {
  message: 'Purge which?',
  requestedSchema: { properties: { id: { title: 'Order' }, tags: {}, note: {} } },
}

test('a form reads as its message, and each answer under its title with every digit', () => {
  const answer = '{"action":"accept","content":{"id":9007199254740993,"tags":["a","b"]}}'
  expect(words('elicitation/create', FORM, answer)).toMatchObject({
    end: 'accept',
    question: [{ text: 'Purge which?' }],
    answer: [
      { label: 'Order', text: '9007199254740993' },
      { label: 'tags', text: 'a, b' },
      { label: 'Left empty', text: 'note' },
    ],
  })
  expect(words('elicitation/create', FORM)).toMatchObject({
    end: 'waiting',
    question: [{}, { label: 'Asks for', text: 'Order, tags, note' }],
  })
})

test('sampling reads as a conversation, and roots as a list', () => {
  const content = [{ type: 'text', text: 'Sum up' }, { type: 'image' }]
  const asked = { systemPrompt: 'Be brief', messages: [{ role: 'user', content }] }
  const reply = { model: 'small', content: { type: 'tool_use', name: 'add', input: { a: 1 } } }
  expect(words('sampling/createMessage', asked, reply)).toMatchObject({
    question: [
      { label: 'system', text: 'Be brief' },
      { label: 'user', text: 'Sum up\n(image)' },
    ],
    answer: [{ label: 'small', text: 'add({"a":1})' }],
  })
  expect(words('roots/list', {}, { roots: [{ uri: 'file:///shop' }] }).answer).toEqual([
    { text: 'file:///shop' },
  ])
})

test("a client's error is told, and what is cut or of an unknown method is left to its JSON", () => {
  expect(words('roots/list', {}, { error: { code: -32601, message: 'No roots' } })).toMatchObject({
    end: 'error',
    answer: [{ text: 'No roots' }],
  })
  expect(words('elicitation/create', '{"message":"Pur', { action: 'decline' })).toMatchObject({
    end: 'decline',
    question: undefined,
  })
  expect(words('constructor', {}, {})).toMatchObject({ question: undefined, answer: undefined })
})
