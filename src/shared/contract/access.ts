import { z } from 'zod'
import { KIB } from '../limits.ts'
import { displayName, nothing, operation, reference, time } from './operation.ts'

const hostWithToken = z.object({ id: z.string(), name: z.string(), token: z.string() })

const apiToken = z.object({
  access_token: z.string(),
  token_type: z.literal('DPoP'),
  expires_at: time,
  tenant_id: z.string(),
  permissions: z.array(z.string()),
})
export type ApiToken = z.output<typeof apiToken>

export const hostContract = {
  /** `id` is the new Source's id. A host is listed, changed and removed as any Source is. */
  'hosts.add': operation(z.object({ name: displayName }), hostWithToken),
  'hosts.rotate': operation(z.object({ source: reference }), hostWithToken),
}

export const apiTokenContract = {
  /** A token for the catalog API, bound to the caller's public key. */
  'apiTokens.issue': operation(
    z.object({
      jwk_json: z.string().max(16 * KIB),
      /** `tools:read_catalog`, `agent:read`, or `agent:read:` and an Agent's name or id. */
      permissions: z.array(z.string()).min(1, 'Give at least one permission').max(100),
    }),
    apiToken,
  ),
  'apiTokens.revokeAll': operation(nothing, nothing),
}
