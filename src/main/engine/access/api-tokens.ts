import { randomUUID } from 'node:crypto'
import { jwtVerify, SignJWT } from 'jose'
import { z } from 'zod'
import type { ApiToken } from '../../../shared/contract/access.ts'
import { ToolwatchError } from '../../../shared/errors.ts'
import { READ_AGENTS, READ_CATALOG, readAgent } from '../../../shared/permissions.ts'
import { HOUR, SECOND, timestamp } from '../../../shared/time.ts'
import type { Core } from '../core.ts'
import { thumbprintOf } from './public-key.ts'
import { signingKey } from './signing-key.ts'

const LIFETIME_SECONDS = HOUR / SECOND
const HEADER = { alg: 'HS256', typ: 'at+jwt' }
const AUDIENCE = 'toolwatch-catalog-api'

const grant = z.object({
  acr: z.literal('2'),
  tenant_id: z.string(),
  permissions: z.array(z.string()),
  cnf: z.object({ jkt: z.string() }),
})
/** What a valid token says of its holder. */
export type Grant = z.output<typeof grant>

/** An Agent is given by name or id, and the token holds its id. */
function knownPermission(core: Core, permission: string): string {
  if (permission === READ_CATALOG || permission === READ_AGENTS) return permission
  const prefix = readAgent('')
  if (permission.startsWith(prefix))
    return readAgent(core.agents.find(permission.slice(prefix.length)).id)
  throw new ToolwatchError(
    'invalid_input',
    `There is no permission "${permission}". Use ${READ_CATALOG}, ${READ_AGENTS} or ${readAgent('AGENT_ID')}.`,
  )
}

export async function issueApiToken(
  core: Core,
  jwkJson: string,
  wanted: string[],
): Promise<ApiToken> {
  const permissions = [...new Set(wanted.map((permission) => knownPermission(core, permission)))]
  const jkt = await thumbprintOf(jwkJson)
  const tenant_id = core.tenantId
  const issuedAt = Math.floor(core.clock.now() / SECOND)
  const expiry = issuedAt + LIFETIME_SECONDS
  const access_token = await new SignJWT({
    acr: '2',
    tenant_id,
    permissions,
    cnf: { jkt },
  } satisfies Grant)
    .setProtectedHeader(HEADER)
    .setIssuer(`urn:toolwatch:${tenant_id}`)
    .setAudience(AUDIENCE)
    .setSubject(jkt)
    .setJti(randomUUID())
    .setIssuedAt(issuedAt)
    .setExpirationTime(expiry)
    .sign(signingKey(core.home))
  const expires_at = timestamp(expiry * SECOND)
  return { access_token, token_type: 'DPoP', expires_at, tenant_id, permissions }
}

/** Undefined unless this engine issued the token and it is in date. */
export async function grantOf(core: Core, token: string): Promise<Grant | undefined> {
  const verified = await jwtVerify(token, signingKey(core.home), {
    algorithms: [HEADER.alg],
    typ: HEADER.typ,
    audience: AUDIENCE,
    requiredClaims: ['exp'],
    currentDate: new Date(core.clock.now()),
  }).catch(() => undefined)
  return grant.safeParse(verified?.payload).data
}
