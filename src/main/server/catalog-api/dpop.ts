import { hash } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import { calculateJwkThumbprint, EmbeddedJWK, jwtVerify } from 'jose'
import { z } from 'zod'
import type { Instant } from '../../../shared/domain.ts'
import { messageOf } from '../../../shared/errors.ts'
import { SECOND } from '../../../shared/time.ts'
import {
  grantOf,
  type ApiGrant,
  type ApiTokenDeps,
} from '../../engine/tenant/api-tokens/api-tokens.ts'
import { proofSpender } from '../../engine/tenant/api-tokens/spent-proofs.ts'
import { ApiProblem } from './problem.ts'

export interface ProofDeps extends ApiTokenDeps {
  db: Database
}

const ALGORITHMS = 'ES256 ES384 ES512 PS256 PS384 PS512 RS256 RS384 RS512 EdDSA Ed25519'
const PROOF_WINDOW_MS = 60 * SECOND

const proofClaims = z.object({
  jti: z.string().min(1),
  htm: z.string(),
  htu: z.string(),
  iat: z.number(),
  ath: z.string(),
})

type Proof = z.output<typeof proofClaims> & { thumbprint: string }

function unauthorized(detail: string, error?: 'invalid_token' | 'invalid_dpop_proof'): never {
  const challenge = `DPoP ${error ? `error="${error}", ` : ''}algs="${ALGORITHMS}"`
  throw new ApiProblem(401, detail, { 'www-authenticate': challenge })
}

function badProof(problem: string): never {
  unauthorized(`The DPoP proof ${problem}.`, 'invalid_dpop_proof')
}

/** The form of a proof and its signature: steps 1 to 7 of RFC 9449 section 4.3. */
async function readProof(header: string | null, now: Instant): Promise<Proof> {
  if (header === null) badProof('is missing')
  // Repeated headers arrive joined by commas, and a JWT holds none.
  if (header.includes(',')) badProof('must be sent in exactly one header')
  const { payload, protectedHeader } = await jwtVerify(header, EmbeddedJWK, {
    typ: 'dpop+jwt',
    algorithms: ALGORITHMS.split(' '),
    currentDate: new Date(now),
  }).catch((error: unknown) => badProof(`is not valid: ${messageOf(error)}`))
  const claims = proofClaims.safeParse(payload)
  if (!claims.success) badProof(`lacks a valid ${String(claims.error.issues[0]?.path[0])} claim`)
  return { ...claims.data, thumbprint: await calculateJwkThumbprint(protectedHeader.jwk ?? {}) }
}

/** A URL without its query and fragment, normalised as RFC 3986 section 6.2 describes. */
function resourceOf(text: string): string | undefined {
  const url = URL.parse(text)
  const path = url?.pathname.replaceAll(/%[\da-f]{2}/gi, (escape) => {
    const character = String.fromCharCode(Number.parseInt(escape.slice(1), 16))
    return /[\w.~-]/.test(character) ? character : escape.toUpperCase()
  })
  return url ? `${url.origin}${path}` : undefined
}

/** Resolves with what a request's token grants, or rejects with a 401 `Problem`. */
export function authenticator(deps: ProofDeps): (request: Request) => Promise<ApiGrant> {
  const spend = proofSpender(deps.db, deps.clock)
  return async ({ headers, method, url }) => {
    const token = /^DPoP +(\S+)$/i.exec(headers.get('authorization') ?? '')?.[1]
    if (!token)
      unauthorized(
        'Send a token from `toolwatch api-token` as "Authorization: DPoP TOKEN", with a DPoP proof.',
      )
    const grant = await grantOf(deps, token)
    if (!grant)
      unauthorized('The token is expired, revoked or not one of this API.', 'invalid_token')
    const proof = await readProof(headers.get('dpop'), deps.clock.now())
    const issuedAt = proof.iat * SECOND
    if (proof.htm !== method) badProof(`must have the htm ${method}`)
    if (resourceOf(proof.htu) !== resourceOf(url)) badProof(`must have the htu ${resourceOf(url)}`)
    if (Math.abs(deps.clock.now() - issuedAt) > PROOF_WINDOW_MS)
      badProof('must have an iat within 60 s of now')
    if (proof.ath !== hash('sha256', token, 'base64url')) badProof('has the ath of another token')
    if (proof.thumbprint !== grant.cnf.jkt)
      unauthorized('The token is bound to another key than the proof’s.', 'invalid_token')
    if (!spend(`${proof.thumbprint} ${proof.jti}`, issuedAt + PROOF_WINDOW_MS))
      badProof('has a jti that was used before')
    return grant
  }
}
