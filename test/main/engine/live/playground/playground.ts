import { expect } from 'vitest'
import { waitFor } from '../../../../support/waiting.ts'

/** The Playground of the Source "Up". */
export function playgroundOf(engine) {
  const up = (operation, input = {}) => engine.invoke(operation, { source: 'Up', ...input })
  const state = () => up('playground.state')
  return {
    up,
    state,
    call: (tool, values = {}, more = {}) =>
      up('calls.run', { tool, arguments_json: JSON.stringify(values), ...more }),
    read: (method, params, more = {}) =>
      up('playground.read', { method, params_json: JSON.stringify(params), ...more }),
    list: async (list) =>
      (await up('playground.list', { list })).entries_json.map((json) => JSON.parse(json)),
    question: () =>
      waitFor(async () => {
        const { questions } = await state()
        expect(questions).not.toEqual([])
        return questions[0]
      }),
    answer: ({ id }, result) =>
      engine.invoke('playground.answer', {
        question: id,
        result_json: result && JSON.stringify(result, null, 2),
      }),
  }
}

export const textOf = ({ result_json }) =>
  JSON.parse(result_json)
    .content.map(({ text }) => text)
    .join('\n')
