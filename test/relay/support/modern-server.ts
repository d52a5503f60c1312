import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  inputRequired,
  McpServer,
} from '@modelcontextprotocol/server'
import { TasksExtension } from '@modelcontextprotocol/server/ext/tasks'
import { CAPABILITIES, handlersOf } from './surface.ts'

/** Questions by key, without the id that 2026-07-28 dropped from URL elicitation. */
const keyed = (questions) =>
  Object.fromEntries(
    questions.map(({ method, params: { elicitationId: _id, ...params } = {} }, index) => [
      `question_${index}`,
      { method, params },
    ]),
  )
const inOrder = (questions, answers) => Object.keys(keyed(questions)).map((key) => answers[key])

/** The test server on the 2.x SDK, for one 2026-07-28 request or one stdio connection. */
export function modernServer(peer) {
  const tasks = new TasksExtension(peer.taskStore)
  const mcp = new McpServer(peer.info, {
    capabilities: CAPABILITIES,
    instructions: peer.instructions,
    extensions: [tasks],
  })

  async function startTask(context, work) {
    const created = await tasks.create(context, { pollIntervalMs: 10 })
    const task = peer.taskStore.handle(created.taskId)
    peer.taskIds.push(task.taskId)
    const ask = async (questions) => inOrder(questions, await task.requireInput(keyed(questions)))
    work({ ask, signal: task.signal })
      .then((result) => result && task.complete(result))
      .catch((error) => peer.events.push(`broke: ${error.message}`))
    return created
  }

  function turnOf(context) {
    const { envelope, inputResponses, requestState, signal, log, notify, _meta } = context.mcpReq
    const state = requestState() && JSON.parse(requestState())
    return {
      isFirst: !state,
      signal,
      client: {
        era: 'modern',
        info: envelope[CLIENT_INFO_META_KEY],
        capabilities: envelope[CLIENT_CAPABILITIES_META_KEY],
      },
      ask(rounds, finish) {
        const round = state ? state.round + 1 : 0
        const answers = state
          ? [...state.answers, ...inOrder(rounds[state.round], inputResponses)]
          : []
        if (round === rounds.length) return finish(answers)
        return inputRequired({
          inputRequests: keyed(rounds[round]),
          requestState: JSON.stringify({ round, answers }),
        })
      },
      task: (work) => startTask(context, work),
      log: ({ level, data, logger }) => log(level, data, logger),
      progress: (step) =>
        notify({
          method: 'notifications/progress',
          params: { ...step, progressToken: _meta.progressToken },
        }),
    }
  }

  for (const [method, handler] of Object.entries(handlersOf(peer))) {
    mcp.server.setRequestHandler(method, ({ params }, context) => handler(params, turnOf(context)))
  }
  return mcp
}
