import type { HttpTarget } from '../../../../shared/contract/target.ts'
import type { OpenTransport } from '../channel.ts'
import type { Fault } from '../fault.ts'
import type { Inbox } from '../inbox.ts'
import { checkUrl } from '../reach.ts'
import { CheckFailure, type UpstreamOptions } from '../types.ts'
import type { Cookies } from './cookies.ts'
import { Endpoint, fixedHeaders } from './endpoint.ts'
import { OldSseTransport } from './old-sse.ts'
import { StreamableTransport } from './streamable.ts'

interface HttpTransports {
  streamable: OpenTransport
  oldSse: (otherwise: Fault) => OpenTransport
}

export async function httpTransports(
  target: HttpTarget,
  cookies: Cookies,
  options: UpstreamOptions,
): Promise<HttpTransports> {
  const refusal = checkUrl(target.url, target.allow_private_network)
  if (refusal) throw new CheckFailure(refusal)
  const visitor = {
    url: new URL(target.url),
    headers: fixedHeaders(target),
    bearer: target.auth.mode === 'oauth' ? await options.oauth?.(target) : undefined,
    cookies,
  }
  const endpoint = (inbox: Inbox): Endpoint => new Endpoint(target, visitor, inbox, options)
  return {
    streamable: (inbox) => new StreamableTransport(endpoint(inbox)),
    oldSse: (otherwise) => (inbox) => new OldSseTransport(endpoint(inbox), otherwise),
  }
}
