import { createPublicKey } from 'node:crypto'
import { calculateJwkThumbprint } from 'jose'
import { isJsonObject, type JsonObject } from '../../../../mcp/json.ts'
import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'

const SECRET_MEMBERS = ['d', 'p', 'q', 'dp', 'dq', 'qi', 'k', 'priv']
const CURVES = ['P-256', 'P-384', 'P-521', 'Ed25519']
const SHORTEST_RSA_BITS = 2048

function refuse(problem: string): never {
  throw new ToolwatchError('invalid_input', problem)
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text.trim())
  } catch {
    // The parser's message would quote the text, which may be a private key.
    return undefined
  }
}

function rsaBits(jwk: JsonObject): number {
  try {
    return createPublicKey({ key: jwk, format: 'jwk' }).asymmetricKeyDetails?.modulusLength ?? 0
  } catch (error) {
    return refuse(`This JWK is not a usable public key: ${messageOf(error)}`)
  }
}

/** The RFC 7638 thumbprint of a public key that can sign DPoP proofs. */
export function thumbprintOf(jwkJson: string): Promise<string> {
  const jwk = parsed(jwkJson)
  if (!isJsonObject(jwk) || typeof jwk.kty !== 'string') {
    refuse('The key must be one JSON Web Key, such as {"kty":"EC","crv":"P-256","x":"…","y":"…"}.')
  }
  if (SECRET_MEMBERS.some((member) => member in jwk)) {
    refuse('This JWK holds a private or shared key. Give only the public key.')
  }
  if (
    rsaBits(jwk) < SHORTEST_RSA_BITS &&
    (jwk.kty === 'RSA' || !CURVES.includes(String(jwk.crv)))
  ) {
    refuse(`Use a key on ${CURVES.join(', ')}, or an RSA key of ${SHORTEST_RSA_BITS} bits or more.`)
  }
  return calculateJwkThumbprint(jwk)
}
