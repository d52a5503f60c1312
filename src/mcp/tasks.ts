import { hasTasksExtension } from './capabilities.ts'
import type { Era } from './eras.ts'
import { type JsonObject, objectOf, parseExact } from './json.ts'
import { META_KEY } from './meta.ts'

/** Where an MCP task stands, in a form that knows no era. */
export interface McpTaskState {
  status: string
  statusMessage: string | undefined
  createdAt: string
  lastUpdatedAt: string
  ttlMs: number | null
  pollMs: number | undefined
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}

function numberOf(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined
}

/** From a task of either era. `now` stands in for the times that a server left out. */
export function mcpTaskStateOf(task: JsonObject, now: string): McpTaskState {
  return {
    status: textOf(task.status) ?? 'working',
    statusMessage: textOf(task.statusMessage),
    createdAt: textOf(task.createdAt) ?? now,
    lastUpdatedAt: textOf(task.lastUpdatedAt) ?? now,
    ttlMs: numberOf(task.ttlMs ?? task.ttl) ?? null,
    pollMs: numberOf(task.pollIntervalMs ?? task.pollInterval),
  }
}

export function mcpTaskIn(era: Era, taskId: string, state: McpTaskState): JsonObject {
  const { ttlMs, pollMs, ...common } = state
  return era === 'modern'
    ? { taskId, ...common, ttlMs, pollIntervalMs: pollMs }
    : { taskId, ...common, ttl: ttlMs, pollInterval: pollMs }
}

export function hasEnded({ status }: McpTaskState): boolean {
  return status === 'completed' || status === 'failed' || status === 'cancelled'
}

/** The MCP task that legacy parameters or a legacy result say they belong to. */
export function relatedTaskIn({ _meta: meta }: JsonObject): string | undefined {
  return textOf(objectOf(objectOf(meta)[META_KEY.relatedTask]).taskId)
}

/** Names the MCP task that they belong to, or with no id takes that away. */
export function relatedTo(taskId: string | undefined, { _meta, ...rest }: JsonObject): JsonObject {
  const { [META_KEY.relatedTask]: _related, ...meta } = objectOf(_meta)
  if (taskId !== undefined) meta[META_KEY.relatedTask] = { taskId }
  return Object.keys(meta).length > 0 ? { ...rest, _meta: meta } : rest
}

/** A server with the extension may make any Call a task, and a legacy client has to be told per Tool. */
export function withTaskSupport(definitionJson: string, era: Era, server: JsonObject): string {
  if (era === 'modern' || !hasTasksExtension(server)) return definitionJson
  const definition = objectOf(parseExact(definitionJson))
  definition.execution ??= { taskSupport: 'optional' }
  return JSON.stringify(definition)
}
