import { randomBytes } from 'node:crypto'
import {
  CLIENT_CAPABILITIES_META_KEY,
  createRequestStateCodec,
  inputRequired,
} from '@modelcontextprotocol/server'
import { z } from 'zod'
import { addTool, fromUser, said, text } from './content.ts'

export const stateCodec = createRequestStateCodec({ key: randomBytes(32) })

export const form = (properties, message = 'Please fill this in.') =>
  inputRequired.elicit({ message, requestedSchema: { type: 'object', properties } })
const sample = (prompt) =>
  inputRequired.createMessage({ ...fromUser(text(prompt)), maxTokens: 100 })

const string = { type: 'string' }
export const NAME = form({ name: string })
const CONFIRM = form({ ok: { type: 'boolean' } })
const CAPITAL = sample('Name a capital.')
const ROOTS = inputRequired.listRoots()

const DEFAULTS = form({
  name: { ...string, default: 'John Doe' },
  age: { type: 'integer', default: 30 },
  score: { type: 'number', default: 95.5 },
  status: { ...string, enum: ['active', 'inactive', 'pending'], default: 'active' },
  verified: { type: 'boolean', default: true },
})

const numbered = (word) => [1, 2, 3].map((number) => `${word}${number}`)
const titled = numbered('value').map((value) => ({ const: value, title: value.toUpperCase() }))
const ENUMS = form({
  untitledSingle: { ...string, enum: numbered('option') },
  titledSingle: { ...string, oneOf: titled },
  legacyEnum: { ...string, enum: numbered('opt'), enumNames: numbered('Option ') },
  untitledMulti: { type: 'array', items: { ...string, enum: numbered('option') } },
  titledMulti: { type: 'array', items: { anyOf: titled } },
})

/**
 * Asks each round's questions until all have answers, then gives the answers to `finish`. For a
 * legacy client the SDK turns the rounds into requests of the server's own.
 */
export async function converse({ mcpReq }, rounds, finish) {
  const answers = mcpReq.inputResponses ?? {}
  let round = mcpReq.requestState()?.round ?? 0
  if (Object.keys(rounds[round]).every((key) => key in answers)) round++
  if (round === rounds.length) return finish(JSON.stringify(answers))
  const requestState = await stateCodec.mint({ round })
  return inputRequired({ inputRequests: rounds[round], requestState })
}

const ROUNDS = {
  test_elicitation_sep1034_defaults: [{ defaults: DEFAULTS }],
  test_elicitation_sep1330_enums: [{ enums: ENUMS }],
  test_missing_capability: [{ capital: CAPITAL }],
  test_streaming_elicitation: [{ user_name: NAME }],
  test_input_required_result_elicitation: [{ user_name: NAME }],
  test_input_required_result_sampling: [{ capital_question: CAPITAL }],
  test_input_required_result_list_roots: [{ client_roots: ROOTS }],
  test_input_required_result_request_state: [{ confirm: CONFIRM }],
  test_input_required_result_tampered_state: [{ confirm: CONFIRM }],
  test_input_required_result_multi_round: [{ step1: NAME }, { step2: form({ color: string }) }],
  test_input_required_result_multiple_inputs: [
    { user_name: NAME, greeting: CAPITAL, client_roots: ROOTS },
  ],
}

/** The Tools and the prompt that need something of the client. */
export function addQuestions(server) {
  const ask = (context, rounds) =>
    converse(context, rounds, (answers) => said(`state-ok ${answers}`))
  for (const [name, rounds] of Object.entries(ROUNDS)) {
    addTool(server, name, (_, context) => ask(context, rounds))
  }
  addTool(
    server,
    'test_sampling',
    ({ prompt }, context) => ask(context, [{ reply: sample(prompt) }]),
    z.object({ prompt: z.string() }),
  )
  addTool(
    server,
    'test_elicitation',
    ({ message }, context) =>
      ask(context, [{ user: form({ username: string, email: string }, message) }]),
    z.object({ message: z.string() }),
  )
  addTool(server, 'test_input_required_result_capabilities', (_, context) => {
    const { elicitation } = context.mcpReq.envelope[CLIENT_CAPABILITIES_META_KEY]
    return ask(context, [elicitation ? { user_name: NAME } : { capital: CAPITAL }])
  })
  server.registerPrompt('test_input_required_result_prompt', { description: 'Asks.' }, (context) =>
    converse(context, [{ user_context: form({ context: string }) }], (answers) =>
      fromUser(text(answers)),
    ),
  )
}
