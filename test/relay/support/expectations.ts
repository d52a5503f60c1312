import { expect } from 'vitest'
import { waitFor } from '../../support/waiting.ts'

/** The value that the test server put in a result's text. */
export function valueOf(result) {
  expect(result).not.toMatchObject({ isError: true })
  return JSON.parse(result.content[0].text)
}

export const SUCCEEDED = { outcome: 'succeeded', reason: null }
export const CANCELLED = { outcome: 'outcome_unknown', reason: 'cancelled' }

/** The Tool started once and ended once, and Toolwatch recorded one Call with that ending. */
export async function expectOneCall(route, tool, ending = SUCCEEDED) {
  const events = ['started', ending === CANCELLED ? 'cancelled' : 'finished']
  await waitFor(() => expect(route.peer.events).toEqual(events))
  await expectRecords(route, [{ native_tool_name: tool, sent: true, ...ending }])
}

export async function expectRecords(route, records) {
  if (route.endpoint === 'none') return
  await waitFor(async () => expect(await route.records()).toMatchObject(records))
}

/** The one record since the last reset shows each of these questions with its answer. */
export async function expectRecordedRounds(route, exchanges) {
  if (route.endpoint === 'none') return
  const [{ id }] = await route.records()
  const rounds = (await route.detail(id)).rounds.map((round) => ({
    question: { method: round.method, params: JSON.parse(round.question_json) },
    answer: JSON.parse(round.answer_json),
  }))
  expect(rounds).toHaveLength(exchanges.length)
  for (const { question, answer } of exchanges) {
    const { elicitationId: _id, ...params } = question.params ?? {}
    expect(rounds).toContainEqual({
      question: { method: question.method, params: expect.objectContaining(params) },
      answer: expect.objectContaining(answer),
    })
  }
}
