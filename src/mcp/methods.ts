import type { Era } from './eras.ts'

export const QUESTION_CAPABILITIES = ['elicitation', 'sampling', 'roots'] as const

/** What every part of Toolwatch has to know of a method, whatever it then does with it. */
export interface MethodRow {
  kind: 'request' | 'notification'
  /** Who sends it. */
  from: 'client' | 'server' | 'either'
  /** The one era that has it. Absent when both do. */
  era?: Era
  /** The server capability that it belongs to. */
  capability?: 'tools' | 'prompts' | 'resources' | 'completions' | 'logging' | 'tasks'
  /** For a server's question: the client capability that it needs. */
  needs?: (typeof QUESTION_CAPABILITIES)[number]
  /**
   * The parameter that says what it is about. That decides which server gets it, is rewritten when
   * the two sides know the thing by different names, and is repeated in the `Mcp-Name` header.
   */
  routingKey?: 'name' | 'uri' | 'taskId'
  /** Whether it may be sent again when nobody knows if it arrived. */
  repeatable: boolean
  /** What is recorded of it, if anything. Only such a request may have several rounds. */
  recordedAs?: 'call' | 'read'
  /** For a list: the member of its result that holds the entries. */
  lists?: string
  /** Whether a modern result has to say how it may be cached. */
  cacheable?: boolean
  /** Whether it stays open to carry notifications, so that nobody should wait for its answer. */
  lasting?: boolean
}

const request = { kind: 'request', from: 'client', repeatable: true } as const
const list = { ...request, cacheable: true } as const
const mcpTask = { ...request, from: 'either', capability: 'tasks', routingKey: 'taskId' } as const
const question = { kind: 'request', from: 'server', repeatable: false } as const
const notification = { kind: 'notification', repeatable: true } as const
const news = { ...notification, from: 'server' } as const

const METHODS = {
  initialize: { ...request, era: 'legacy' },
  ping: { ...request, from: 'either', era: 'legacy' },
  'server/discover': { ...request, era: 'modern', cacheable: true },
  'subscriptions/listen': { ...request, era: 'modern', lasting: true },
  'tools/list': { ...list, capability: 'tools', lists: 'tools' },
  'tools/call': {
    ...request,
    capability: 'tools',
    routingKey: 'name',
    repeatable: false,
    recordedAs: 'call',
  },
  'prompts/list': { ...list, capability: 'prompts', lists: 'prompts' },
  'prompts/get': { ...request, capability: 'prompts', routingKey: 'name', recordedAs: 'read' },
  'resources/list': { ...list, capability: 'resources', lists: 'resources' },
  'resources/templates/list': { ...list, capability: 'resources', lists: 'resourceTemplates' },
  'resources/read': {
    ...request,
    capability: 'resources',
    routingKey: 'uri',
    recordedAs: 'read',
    cacheable: true,
  },
  'resources/subscribe': { ...request, era: 'legacy', capability: 'resources' },
  'resources/unsubscribe': { ...request, era: 'legacy', capability: 'resources' },
  'completion/complete': { ...request, capability: 'completions' },
  'logging/setLevel': { ...request, era: 'legacy', capability: 'logging' },
  'tasks/get': mcpTask,
  'tasks/cancel': mcpTask,
  'tasks/result': { ...mcpTask, era: 'legacy' },
  'tasks/list': { ...request, from: 'either', era: 'legacy', capability: 'tasks' },
  'tasks/update': { ...mcpTask, from: 'client', era: 'modern', repeatable: false },

  'elicitation/create': { ...question, needs: 'elicitation' },
  'sampling/createMessage': { ...question, needs: 'sampling' },
  'roots/list': { ...question, needs: 'roots' },

  'notifications/initialized': { ...notification, from: 'client', era: 'legacy' },
  'notifications/cancelled': { ...notification, from: 'either' },
  'notifications/progress': { ...notification, from: 'either' },
  'notifications/roots/list_changed': { ...notification, from: 'client', era: 'legacy' },
  'notifications/subscriptions/acknowledged': { ...news, era: 'modern' },
  'notifications/tools/list_changed': { ...news, capability: 'tools' },
  'notifications/prompts/list_changed': { ...news, capability: 'prompts' },
  'notifications/resources/list_changed': { ...news, capability: 'resources' },
  'notifications/resources/updated': { ...news, capability: 'resources' },
  'notifications/message': { ...news, capability: 'logging' },
  'notifications/elicitation/complete': { ...news, era: 'legacy' },
  'notifications/tasks/status': { ...notification, from: 'either', era: 'legacy' },
  'notifications/tasks': { ...news, era: 'modern' },
} as const satisfies Record<string, MethodRow>

export type Method = keyof typeof METHODS

/** The methods of one kind that one side may send. A table of handlers has these as its keys. */
export type MethodFrom<Side extends 'client' | 'server', Kind extends MethodRow['kind']> = {
  [Name in Method]: (typeof METHODS)[Name] extends { kind: Kind; from: Side | 'either' }
    ? Name
    : never
}[Method]

const ROWS = new Map<string | undefined, MethodRow>(Object.entries(METHODS))

/** Undefined for a method that Toolwatch does not know. */
export function methodRow(method: string | undefined): MethodRow | undefined {
  return ROWS.get(method)
}

/** Whether `side` may send `method` as a message of this kind in this era. */
export function maySend<Side extends 'client' | 'server', Kind extends MethodRow['kind']>(
  method: string,
  side: Side,
  kind: Kind,
  era: Era,
): method is MethodFrom<Side, Kind> {
  const row = ROWS.get(method)
  return (
    row?.kind === kind && (row.from === side || row.from === 'either') && (row.era ?? era) === era
  )
}
