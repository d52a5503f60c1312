import type { Era } from './eras.ts'

/** What every part of Toolwatch has to know of a method, whatever it then does with it. */
export interface MethodRow {
  kind: 'request' | 'notification'
  /** Who sends it. */
  from: 'client' | 'server' | 'either'
  /** The one era that has it. Absent when both do. */
  era?: Era
  /** The server capability that it belongs to. */
  capability?: 'tools'
  /**
   * The parameter that says what it is about. That decides which server gets it, is rewritten when
   * the two sides know the thing by different names, and is repeated in the `Mcp-Name` header.
   */
  routingKey?: 'name' | 'uri'
  /** Whether it may be sent again when nobody knows if it arrived. */
  repeatable: boolean
  /** What is recorded of it. Absent when nothing is. */
  recordedAs?: 'call'
  /** Whether it stays open to carry notifications, so that nobody should wait for its answer. */
  lasting?: boolean
}

const request = { kind: 'request', from: 'client', repeatable: true } as const
const notification = { kind: 'notification', repeatable: true } as const

const METHODS = {
  initialize: { ...request, era: 'legacy' },
  ping: { ...request, from: 'either', era: 'legacy' },
  'server/discover': { ...request, era: 'modern' },
  'subscriptions/listen': { ...request, era: 'modern', lasting: true },
  'tools/list': { ...request, capability: 'tools' },
  'tools/call': {
    ...request,
    capability: 'tools',
    routingKey: 'name',
    repeatable: false,
    recordedAs: 'call',
  },

  'notifications/initialized': { ...notification, from: 'client', era: 'legacy' },
  'notifications/cancelled': { ...notification, from: 'either' },
  'notifications/progress': { ...notification, from: 'either' },
  'notifications/subscriptions/acknowledged': { ...notification, from: 'server', era: 'modern' },
  'notifications/tools/list_changed': { ...notification, from: 'server', capability: 'tools' },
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

/** Methods that the gateway does not serve, but that a server can be asked. */
const OTHER_ROUTING_KEYS = new Map<string, MethodRow['routingKey']>([
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
])

export function routingKeyOf(method: string): MethodRow['routingKey'] {
  return ROWS.get(method)?.routingKey ?? OTHER_ROUTING_KEYS.get(method)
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
