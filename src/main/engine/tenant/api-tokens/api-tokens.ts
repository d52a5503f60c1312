import { randomUUID } from 'node:crypto'
import { jwtVerify, SignJWT } from 'jose'
import { z } from 'zod'
import type { ApiToken } from '../../../../shared/contract/access.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { READ_AGENTS, READ_CATALOG, readAgent } from '../../../../shared/permissions.ts'
import { HOUR, SECOND, timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { Agents } from '../agents/agents.ts'
import { thumbprintOf } from './public-key.ts'
import { signingKey } from './signing-key.ts'

export interface ApiTokenDeps {
  home: string
  tenantId: string
  clock: Clock
  agents: Agents
}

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
export type ApiGrant = z.output<typeof grant>

/** An Agent is given by name or id, and the token holds its id. */
function knownPermission(deps: ApiTokenDeps, permission: string): string {
  if (permission === READ_CATALOG || permission === READ_AGENTS) return permission
  const prefix = readAgent('')
  if (permission.startsWith(prefix))
    return readAgent(deps.agents.find(permission.slice(prefix.length)).id)
  throw new ToolwatchError(
    'invalid_input',
    `There is no permission "${permission}". Use ${READ_CATALOG}, ${READ_AGENTS} or ${readAgent('AGENT_ID')}.`,
  )
}

export async function issueApiToken(
  deps: ApiTokenDeps,
  jwkJson: string,
  wanted: string[],
): Promise<ApiToken> {
  const permissions = [...new Set(wanted.map((permission) => knownPermission(deps, permission)))]
  const jkt = await thumbprintOf(jwkJson)
  const tenant_id = deps.tenantId
  const issuedAt = Math.floor(deps.clock.now() / SECOND)
  const expiry = issuedAt + LIFETIME_SECONDS
  const access_token = await new SignJWT({
    acr: '2',
    tenant_id,
    permissions,
    cnf: { jkt },
  } satisfies ApiGrant)
    .setProtectedHeader(HEADER)
    .setIssuer(`urn:toolwatch:${tenant_id}`)
    .setAudience(AUDIENCE)
    .setSubject(jkt)
    .setJti(randomUUID())
    .setIssuedAt(issuedAt)
    .setExpirationTime(expiry)
    .sign(signingKey(deps.home))
  const expires_at = timestamp(expiry * SECOND)
  return { access_token, token_type: 'DPoP', expires_at, tenant_id, permissions }
}

/** Undefined unless this engine issued the token and it is in date. */
export async function grantOf(deps: ApiTokenDeps, token: string): Promise<ApiGrant | undefined> {
  const verified = await jwtVerify(token, signingKey(deps.home), {
    algorithms: [HEADER.alg],
    typ: HEADER.typ,
    audience: AUDIENCE,
    requiredClaims: ['exp'],
    currentDate: new Date(deps.clock.now()),
  }).catch(() => undefined)
  return grant.safeParse(verified?.payload).data
}
