import { type Era, eraOf } from './eras.ts'
import { isJsonObject, type JsonObject, objectOf } from './json.ts'
import type { Implementation } from './meta.ts'

export const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks'

/** What a client says of itself, in its handshake or in a request's `_meta`. */
export interface ClientProfile {
  revision: string
  info: Implementation | undefined
  capabilities: JsonObject
  /** Its capabilities are written for a server of either era. */
  ofBothEras?: boolean | undefined
}

export function hasTasksExtension({ extensions }: JsonObject): boolean {
  return isJsonObject(objectOf(extensions)[TASKS_EXTENSION])
}

export function withTasksExtension(capabilities: JsonObject): JsonObject {
  const extensions = { [TASKS_EXTENSION]: {}, ...objectOf(capabilities.extensions) }
  return { ...capabilities, extensions }
}

function withoutTasks({ tasks: _tasks, extensions, ...rest }: JsonObject): JsonObject {
  const { [TASKS_EXTENSION]: _extension, ...others } = objectOf(extensions)
  return Object.keys(others).length > 0 ? { ...rest, extensions: others } : rest
}

/**
 * A client's capabilities as a server of this era is told them. Only MCP tasks differ: across eras
 * Toolwatch follows them itself.
 */
export function clientCapabilitiesIn(era: Era, client: ClientProfile): JsonObject {
  if (client.ofBothEras || eraOf(client.revision) === era) return client.capabilities
  const common = withoutTasks(client.capabilities)
  return era === 'modern' ? withTasksExtension(common) : common
}

/** A server's capabilities, from either era, as a client of this era is told them. */
export function serverCapabilitiesIn(era: Era, capabilities: JsonObject): JsonObject {
  const common = withoutTasks(capabilities)
  if (!isJsonObject(capabilities.tasks) && !hasTasksExtension(capabilities)) return common
  if (era === 'modern') return withTasksExtension(common)
  return { ...common, tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } } }
}

/** The lists that a server may announce changes of. */
export const CHANGING_LISTS = ['tools', 'prompts', 'resources'] as const
export type ChangingList = (typeof CHANGING_LISTS)[number]

export function announces(capabilities: JsonObject, list: ChangingList): boolean {
  return objectOf(capabilities[list]).listChanged === true
}

/** The switches of a `subscriptions/listen` that asks for changes of these lists. */
export function listSwitches(lists: readonly ChangingList[]): JsonObject {
  return Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true]))
}
