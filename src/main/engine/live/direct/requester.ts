import type { ClientProfile } from '../../../../mcp/capabilities.ts'
import { MODERN_REVISION } from '../../../../mcp/eras.ts'
import { METHOD_NOT_FOUND } from '../../../../mcp/errors.ts'
import { methodRow } from '../../../../mcp/methods.ts'
import type { ClientAnswer, Question } from '../../../../mcp/questions.ts'
import { EVERY_CAPABILITY } from '../../upstream/capabilities.ts'
import type { Requester } from '../relay/client-ends.ts'
import type { Following } from './types.ts'

const PROFILE: ClientProfile = {
  revision: MODERN_REVISION,
  info: undefined,
  capabilities: EVERY_CAPABILITY,
}

/** The code with which MCP has a client say that its user would not. */
const USER_REJECTED = -1

/** What a server is told of a question that nobody answers. */
export function cancelledAnswer({ method }: Question): ClientAnswer {
  if (method === 'elicitation/create') return { resultJson: '{"action":"cancel"}' }
  if (method === 'roots/list') return { resultJson: '{"roots":[]}' }
  if (method !== 'sampling/createMessage') return { error: METHOD_NOT_FOUND }
  return { error: { code: USER_REJECTED, message: 'The question was cancelled.' } }
}

/** The caller as the client's end of one exchange. It is asked one question at a time. */
export function requesterOf({ answer, onTask }: Following): Requester {
  return {
    profile: PROFILE,
    logLevel: undefined,
    task: undefined,
    inputs: undefined,
    takes: ({ method }) => methodRow(method)?.needs !== undefined,
    async ask(questions, withdrawn) {
      const answers = new Map<string, ClientAnswer>()
      for (const [key, question] of questions) {
        if (withdrawn.aborted) break
        answers.set(key, (await answer?.(question, withdrawn)) ?? cancelledAnswer(question))
      }
      return answers
    },
    tell() {},
    onTask: ({ state }) => onTask?.(state),
  }
}
