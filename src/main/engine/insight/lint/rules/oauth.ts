import { buildDiscoveryUrls, checkResourceAllowed } from '@modelcontextprotocol/client'
import { type JsonObject, listOf, parseObject } from '../../../../../mcp/json.ts'
import { requestMessage } from '../../../../../mcp/messages.ts'
import type { HttpTarget } from '../../../../../shared/contract/target.ts'
import { messageOf } from '../../../../../shared/errors.ts'
import { isTemporary } from '../../../upstream/fault.ts'
import { Cookies } from '../../../upstream/http/cookies.ts'
import { guardedFetch } from '../../../upstream/oauth/fetch.ts'
import { readChallenge } from '../../../upstream/oauth/flows.ts'
import { namesLoopback } from '../../../upstream/reach.ts'
import { probeHttp } from '../probes/http.ts'
import { type Breach, error, type Seen, warning } from './rule.ts'

const WELL_KNOWN = '/.well-known/oauth-protected-resource'
/** The revision that brought each demand. */
const SINCE = { resource: '2025-06-18', pkce: '2025-11-25', exactIssuer: '2026-07-28' }
const MOST_ISSUERS = 3
const ENDPOINTS = ['authorization_endpoint', 'token_endpoint', 'registration_endpoint']

/** The first of `urls` that has a JSON object. Throws if that cannot be told. */
type Fetch = (urls: URL[]) => Promise<JsonObject | undefined>

function fetcher(target: HttpTarget, { options, patience }: Seen): Fetch {
  const fetch = guardedFetch(target, { ...options, learn() {} })
  return async (urls) => {
    for (const url of urls) {
      const named = url.origin + url.pathname
      const ms = patience.next(true)
      const headers = { accept: 'application/json' }
      const response = ms && (await patience.wait(ms, fetch(url, { headers })))
      if (!response) throw new Error(`${named} did not answer in time.`)
      const { status } = response
      if (isTemporary(status) || (status >= 300 && status < 400)) {
        throw new Error(`${named} answered HTTP ${status}.`)
      }
      const document = response.ok ? parseObject(await response.text()) : undefined
      if (document) return document
    }
    return undefined
  }
}

async function* ofIssuer(issuer: string, fetch: Fetch, seen: Seen): AsyncIterable<Breach> {
  const path = ['oauth', 'authorization_server']
  const named = seen.quote(issuer)
  const metadata = await fetch(buildDiscoveryUrls(issuer).map(({ url }) => url))
  if (!metadata) {
    return yield error('issuerMetadata', path, {
      message: `The authorization server ${named} has no metadata.`,
      fix: 'Have it serve /.well-known/oauth-authorization-server, or correct its address in "authorization_servers".',
    })
  }
  if (metadata.issuer !== issuer) {
    const isNear = [`${issuer}/`, issuer.replace(/\/$/, '')].includes(metadata.issuer as string)
    const isForgiven = isNear && seen.revision < SINCE.exactIssuer
    yield (isForgiven ? warning : error)('issuerMetadata', [...path, 'issuer'], {
      message: `The metadata of ${named} names the issuer ${seen.quote(JSON.stringify(metadata.issuer ?? null))}.`,
      fix: 'Write the issuer in exactly the same way in both documents.',
    })
  }
  for (const key of ENDPOINTS) {
    const value = metadata[key]
    if (value === undefined && key !== 'token_endpoint') continue
    const url = typeof value === 'string' ? URL.parse(value) : null
    if (url && (url.protocol === 'https:' || namesLoopback(url))) continue
    yield error('https', [...path, key], {
      message: `"${key}" of ${named} is not an https:// URL.`,
      fix: 'Serve it over HTTPS, and give its whole URL.',
    })
  }
  const methods = listOf(metadata.code_challenge_methods_supported)
  if (metadata.authorization_endpoint === undefined || methods.includes('S256')) return
  const level = seen.revision >= SINCE.pkce ? error : warning
  yield level('pkce', [...path, 'code_challenge_methods_supported'], {
    message: `${named} does not say that it supports PKCE, so clients refuse to sign in.`,
    fix: 'List "S256" under "code_challenge_methods_supported".',
  })
}

async function* ofResource(
  { resource, authorization_servers: issuers }: JsonObject,
  address: URL,
  fetch: Fetch,
  seen: Seen,
): AsyncIterable<Breach> {
  const path = ['oauth', 'protected_resource']
  const configuredResource = typeof resource === 'string' && URL.parse(resource)
  if (
    !configuredResource ||
    !checkResourceAllowed({ requestedResource: address, configuredResource })
  ) {
    yield error('resourceMetadata', [...path, 'resource'], {
      message: `The metadata is about ${seen.quote(JSON.stringify(resource ?? null))}, which is not this server’s address.`,
      fix: `Set "resource" to the URL that clients use, here ${address.href}.`,
    })
  }
  const named = listOf(issuers).filter(
    (it): it is string => typeof it === 'string' && /^https?:/.test(it) && URL.canParse(it),
  )
  if (named.length === 0) {
    yield error('resourceMetadata', [...path, 'authorization_servers'], {
      message: 'The metadata names no authorization server.',
      fix: 'List at least one issuer’s URL under "authorization_servers".',
    })
  }
  for (const issuer of named.slice(0, MOST_ISSUERS)) yield* ofIssuer(issuer, fetch, seen)
}

async function* ofServer(target: HttpTarget, seen: Seen): AsyncIterable<Breach> {
  const server = { ...seen, target, cookies: new Cookies() }
  const reply = await probeHttp(server, { anonymous: true, body: requestMessage(1, 'ping') })
  const isChallenged = reply?.status === 401
  if (!isChallenged && target.auth.mode !== 'oauth') return
  const named = readChallenge(reply?.header('www-authenticate') ?? '').resourceMetadataUrl
  // User info and query values may be secrets.
  const { origin, pathname } = new URL(target.url)
  const usual = [...new Set([WELL_KNOWN + pathname.replace(/\/$/, ''), WELL_KNOWN])]
  const fetch = fetcher(target, seen)
  const metadata = await fetch(named ? [named] : usual.map((path) => new URL(path, origin)))
  if (!metadata) {
    // Authorization is optional, and a server may take keys of its own instead.
    const usesOAuth = named !== undefined || target.auth.mode === 'oauth'
    return yield (usesOAuth ? error : warning)(
      'resourceMetadata',
      ['oauth', 'protected_resource'],
      {
        message: named
          ? `The server’s 401 points to metadata at ${seen.quote(named.origin + named.pathname)}, and there is none.`
          : 'The server asks for a credential, but has no OAuth metadata, so clients cannot offer a sign-in.',
        fix: `Serve it at ${WELL_KNOWN}, and name it in WWW-Authenticate as resource_metadata.`,
      },
    )
  }
  if (isChallenged && !named && seen.revision === SINCE.resource) {
    yield error('resourceMetadata', ['http', 'www-authenticate'], {
      message: 'The server’s 401 does not point to its OAuth metadata.',
      fix: 'Send WWW-Authenticate: Bearer resource_metadata="URL".',
    })
  }
  yield* ofResource(metadata, new URL(origin + pathname), fetch, seen)
}

export async function* oauthMetadata(target: HttpTarget, seen: Seen): AsyncIterable<Breach> {
  try {
    for await (const breach of ofServer(target, seen)) {
      yield seen.revision < SINCE.resource ? { ...breach, level: 'warning' } : breach
    }
  } catch (cause) {
    yield warning('resourceMetadata', ['oauth'], {
      message: `The OAuth metadata could not be read. ${messageOf(cause)}`,
      fix: 'Serve it without a redirect, at an address that clients can reach.',
    })
  }
}
