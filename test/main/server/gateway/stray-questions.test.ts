import { expect, test } from 'vitest'
import { ClientQuestions } from '../../../../src/main/server/gateway/conversation/client-questions.ts'
import { DONE, QUESTION, withPuppet, WORK } from './puppet.ts'

const YES = { action: 'accept', content: {} }

/** A modern client whose legacy server asks outside any Call. */
async function withUnaskedServer() {
  const { modern, next, stream, answerTo } = await withPuppet('legacy')
  const client = modern()
  const first = client.request('tools/call', WORK)
  ;(await next('tools/call')).answer(DONE)
  await first
  const unasked = await stream()
  return {
    client,
    next,
    answerTo,
    /** Resolves once the gateway has the question, which the ping behind it shows. */
    async ask(id) {
      unasked.say({ id, ...QUESTION })
      unasked.say({ id: `after ${id}`, method: 'ping' })
      await answerTo(`after ${id}`)
    },
    async answer({ requestState, inputRequests }) {
      const inputResponses = Object.fromEntries(Object.keys(inputRequests).map((key) => [key, YES]))
      return (await client.request('tools/call', { ...WORK, requestState, inputResponses })).result
    },
  }
}

test('a question that comes while a Call is on its way out does not wait for the Call after it', async () => {
  const { client, next, answerTo, ask, answer } = await withUnaskedServer()
  await ask('one')
  const { result: first } = await client.request('tools/call', WORK)
  await ask('two')

  const sent = next('tools/call')
  void sent.then((call) => answerTo('two').then(() => call.answer(DONE)))
  const second = await answer(first)
  expect(Object.values(second.inputRequests)).toEqual([QUESTION])
  expect(await answer(second)).toMatchObject(DONE)
  expect([(await answerTo('one')).result, (await answerTo('two')).result]).toEqual([YES, YES])
})

test('a legacy client with no stream is asked on the response of a Call that has yet to leave', async () => {
  const questions = new ClientQuestions(() => undefined)
  const sent = []
  questions.flush({ send: (json) => sent.push(JSON.parse(json)) > 0 })

  const answered = questions.ask(QUESTION, new AbortController().signal)

  expect(sent).toMatchObject([QUESTION])
  questions.hear(JSON.stringify(sent[0].id), JSON.stringify({ result: YES }))
  expect(await answered).toEqual({ resultJson: JSON.stringify(YES) })
})
