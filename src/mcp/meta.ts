import { MODERN_REVISION } from './eras.ts'
import { isJsonObject, type JsonObject } from './json.ts'

const PROTOCOL_PREFIX = 'io.modelcontextprotocol/'

/** The protocol's own keys in `_meta`. */
export const META_KEY = {
  revision: `${PROTOCOL_PREFIX}protocolVersion`,
  clientInfo: `${PROTOCOL_PREFIX}clientInfo`,
  clientCapabilities: `${PROTOCOL_PREFIX}clientCapabilities`,
  serverInfo: `${PROTOCOL_PREFIX}serverInfo`,
  subscriptionId: `${PROTOCOL_PREFIX}subscriptionId`,
  logLevel: `${PROTOCOL_PREFIX}logLevel`,
  relatedTask: `${PROTOCOL_PREFIX}related-task`,
} as const

/** How a client or a server names itself. */
export interface Implementation {
  name: string
  version: string
}

export function isImplementation(value: unknown): value is Implementation {
  return isJsonObject(value) && typeof value.name === 'string' && typeof value.version === 'string'
}

/** What a modern request has in its `_meta` in place of a handshake. */
export function modernMeta(client: Implementation, capabilities: JsonObject = {}): JsonObject {
  return {
    [META_KEY.revision]: MODERN_REVISION,
    [META_KEY.clientInfo]: client,
    [META_KEY.clientCapabilities]: capabilities,
  }
}

/** The revision that a message's parameters name. Only modern messages name one. */
export function revisionNamedIn({ _meta: meta }: JsonObject): string | undefined {
  const revision = isJsonObject(meta) ? meta[META_KEY.revision] : undefined
  return typeof revision === 'string' ? revision : undefined
}

const FOR_ONE_HOP = new Set<string>(['progressToken', ...Object.values(META_KEY)])

/** The part of `_meta` that is meant for the far end. */
export function passedOnMeta(meta: unknown): JsonObject | undefined {
  if (!isJsonObject(meta)) return undefined
  const passed = Object.entries(meta).filter(([key]) => !FOR_ONE_HOP.has(key))
  return passed.length > 0 ? Object.fromEntries(passed) : undefined
}
