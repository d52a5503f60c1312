import type { JsonObject } from './json.ts'
import type { Implementation } from './meta.ts'

/** What a client says of itself, in its handshake or in a request's `_meta`. */
export interface ClientProfile {
  revision: string
  info: Implementation | undefined
  capabilities: JsonObject
}
