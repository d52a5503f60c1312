import { type ClientProfile, TASKS_EXTENSION } from '../../../mcp/capabilities.ts'
import { METHOD_NOT_FOUND } from '../../../mcp/errors.ts'
import { type JsonObject, objectOf } from '../../../mcp/json.ts'
import type { ClientAnswer } from '../../../mcp/questions.ts'
import type { ServerListener } from './types.ts'

/** What a Check declares under the extended contract, so that the server holds no Tool back. */
export const EVERY_CAPABILITY: JsonObject = {
  elicitation: { form: {}, url: {} },
  sampling: { tools: {} },
  roots: { listChanged: true },
  tasks: { requests: { elicitation: { create: {} }, sampling: { createMessage: {} } } },
  extensions: {
    [TASKS_EXTENSION]: {},
    'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] },
  },
}

const ANSWERS_OF_NOBODY = new Map([
  ['roots/list', '{"roots":[]}'],
  ['elicitation/create', '{"action":"decline"}'],
])

/** What Toolwatch answers for the capabilities that it declares, where no client is there to ask. */
function answerOfNobody(method: string): ClientAnswer {
  const resultJson = ANSWERS_OF_NOBODY.get(method)
  return resultJson === undefined ? { error: METHOD_NOT_FOUND } : { resultJson }
}

export const NO_CLIENT: ServerListener = {
  onRequest: ({ method }) => Promise.resolve(answerOfNobody(method)),
}

/** The client's capabilities that the combined endpoint relays. */
export function combinedCapabilities(capabilities: JsonObject): JsonObject {
  const { elicitation, sampling, roots, tasks, extensions } = capabilities
  const extension = objectOf(extensions)[TASKS_EXTENSION]
  const relayed = {
    elicitation,
    sampling,
    roots,
    tasks,
    extensions: extension && { [TASKS_EXTENSION]: extension },
  }
  return Object.fromEntries(Object.entries(relayed).filter(([, value]) => value))
}

export function withoutRoots({ roots: _, ...others }: JsonObject): JsonObject {
  return others
}

/** What a shared server is told of its first client. Roots would be one window's alone. */
export function sharedProfile({ revision, info, capabilities }: ClientProfile): ClientProfile {
  return { revision, info, capabilities: withoutRoots(capabilities) }
}
