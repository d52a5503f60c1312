import { appLink } from './app-link.ts'
import { capability } from './capability.ts'
import { definition } from './definition.ts'
import { exit, handshake, hasNoCredential, incomplete, oldTransport } from './handshake.ts'
import { hiddenText } from './hidden-text.ts'
import * as http from './http.ts'
import { jsonRpc, replyId, resultFields, stdoutNoise } from './messages.ts'
import { pagination } from './pagination.ts'
import { ping, requestMeta, unknownMethod, unknownRevision } from './requests.ts'
import type { Breach, Breaches, Greeted, OverHttp, Rule, Scope, Seen } from './rule.ts'

function greeted(check: (seen: Greeted) => Breaches | undefined, scope: Scope = {}): Rule['apply'] {
  return (seen) => {
    if (!('lists' in seen)) return undefined
    const { era = seen.prober.era, since = '', over } = scope
    const isCarried = over?.includes(seen.prober.channel.transport.kind) ?? true
    return isCarried && era === seen.prober.era && seen.revision >= since ? check(seen) : undefined
  }
}

/** Streamable HTTP came with 2025-03-26. */
function overHttp(check: (seen: OverHttp) => Breaches, scope?: Scope): Rule['apply'] {
  return greeted(
    ({ target, ...seen }) =>
      target?.type === 'http' ? check({ ...seen, target, server: { ...seen, target } }) : undefined,
    { over: ['http'], since: '2025-03-26', ...scope },
  )
}

function wasHeard(check: Rule['apply']): Rule['apply'] {
  return (seen) => {
    const { samples, strays } = seen.transcript
    return samples.size + strays.length > 0 ? check(seen) : undefined
  }
}

function nonEmpty(breaches: Breach[]): Breach[] | undefined {
  return breaches.length > 0 ? breaches : undefined
}

async function* loadingOAuth(seen: Seen): AsyncIterable<Breach> {
  const { oauthMetadata } = await import('./oauth.ts')
  if (seen.target?.type === 'http') yield* oauthMetadata(seen.target, seen)
}

/** A server that let lint in without a credential has no use for OAuth. */
function oauth(seen: Seen): Breaches | undefined {
  const { target, fault } = seen
  const isGuarded = fault ? fault.failure.stage === 'auth' : !hasNoCredential(target)
  return target?.type === 'http' && isGuarded ? loadingOAuth(seen) : undefined
}

/**
 * In the order in which they run: what is likeliest to upset a server comes after what needs it
 * alive, and what reads the transcript comes last.
 */
export const RULES: Rule[] = Object.entries<Rule['apply']>({
  handshake,
  capability: greeted(capability),
  pagination: greeted(pagination),
  definition: greeted(definition),
  'hidden-text': greeted(hiddenText),
  'app-link': greeted(appLink),
  ping: greeted(ping, { era: 'legacy' }),

  'old-transport': greeted(oldTransport, { over: ['sse'] }),
  origin: overHttp(http.origin, { over: ['http', 'sse'], since: '' }),
  'content-type': overHttp(http.contentType),
  notification: overHttp(http.notification, { era: 'legacy' }),
  'get-stream': overHttp(http.getStream, { era: 'legacy' }),
  'version-header': overHttp(http.versionHeader, { era: 'legacy', since: '2025-06-18' }),
  'header-mismatch': overHttp(http.mirroredHeaders, { era: 'modern' }),
  'oauth-metadata': oauth,

  'request-meta': greeted(requestMeta, { era: 'modern' }),
  'unknown-revision': greeted(unknownRevision, { era: 'modern' }),
  'unknown-method': greeted(unknownMethod),
  'reply-id': wasHeard(replyId),
  session: overHttp(http.session, { era: 'legacy' }),
  exit: greeted(exit, { over: ['stdio'] }),

  'stdout-noise': (seen) => (seen.target?.type === 'stdio' ? stdoutNoise(seen) : undefined),
  'json-rpc': wasHeard(jsonRpc),
  'result-fields': greeted(resultFields, { era: 'modern' }),
  incomplete: (seen) => nonEmpty([...incomplete(seen)]),
}).map(([name, apply]) => ({ name, apply }))
