import { ANSWER_TYPES, EVENT_STREAM_TYPE, JSON_TYPE } from '../../../../../mcp/headers.ts'
import { type JsonObject, objectOf, parseObject } from '../../../../../mcp/json.ts'
import type { HttpTarget } from '../../../../../shared/contract/target.ts'
import { KIB } from '../../../../../shared/limits.ts'
import { SECOND } from '../../../../../shared/time.ts'
import { Channel } from '../../../upstream/channel.ts'
import { asFault, type Fault } from '../../../upstream/fault.ts'
import { skippedBody, WholeBody } from '../../../upstream/http/bodies.ts'
import type { Cookies } from '../../../upstream/http/cookies.ts'
import { HttpExchange, headerOf } from '../../../upstream/http/exchange.ts'
import { statusFault } from '../../../upstream/http/faults.ts'
import { httpTransports } from '../../../upstream/http/index.ts'
import { isEventStream } from '../../../upstream/http/requests.ts'
import type { StreamableTransport } from '../../../upstream/http/streamable.ts'
import type { UpstreamOptions } from '../../../upstream/types.ts'
import type { Patience } from './patience.ts'

const BODY_BYTES = 64 * KIB
const STREAM_MS = SECOND

export interface HttpProbe {
  method?: 'GET' | 'DELETE'
  /** They take the place of the Connection's own. Undefined leaves one out. */
  headers?: Record<string, string | undefined>
  body?: string
  /** Without the Connection's credential and headers. */
  anonymous?: boolean
  /** A server may hold back a stream's headers until its first event, so silence counts as one. */
  mayStream?: boolean
}

export interface HttpReply {
  status: number
  header(name: string): string
  /** Empty for a stream or a long body, which are not read. */
  text: string
  /** The JSON-RPC error in the body, if there is one. */
  error: JsonObject
}

export interface HttpServer {
  target: HttpTarget
  cookies: Cookies
  options: UpstreamOptions
  patience: Patience
}

function targetFor(target: HttpTarget, { headers = {}, anonymous }: HttpProbe): HttpTarget {
  if (anonymous) {
    const url = Object.assign(new URL(target.url), { username: '', password: '' }).href
    return { ...target, url, auth: { mode: 'none' }, headers: {} }
  }
  const kept = Object.entries(target.headers).filter(([name]) => !(name.toLowerCase() in headers))
  return { ...target, headers: Object.fromEntries(kept) }
}

/** A 401 to a request that is wrong on purpose must not cost the Connection its sign-in. */
function withoutRenewal({ oauth, ...options }: UpstreamOptions): UpstreamOptions {
  if (!oauth) return options
  const renew = (): Promise<never> => Promise.reject(statusFault(401, ''))
  return {
    ...options,
    async oauth(target) {
      const bearer = await oauth(target)
      return { token: () => bearer.token(), renew }
    },
  }
}

function exchange({ endpoint }: StreamableTransport, probe: HttpProbe): Promise<HttpReply | Fault> {
  const { method = 'POST', body } = probe
  const usual =
    body === undefined
      ? { accept: EVENT_STREAM_TYPE }
      : { accept: ANSWER_TYPES, 'content-type': JSON_TYPE }
  const given = Object.entries<string | undefined>({ ...usual, ...probe.headers })
  const { promise, resolve } = Promise.withResolvers<HttpReply | Fault>()
  const sent = new HttpExchange(endpoint, {
    method,
    path: endpoint.path,
    headers: given.flatMap(([name, value]) => (value === undefined ? [] : [name, value])),
    body,
    onFault: resolve,
    onResponse(status, headers) {
      const header = (name: string): string => headerOf(headers, name)
      const end = (text: string): void =>
        resolve({ status, header, text, error: objectOf(parseObject(text)?.error) })
      if (!isEventStream(headers)) return new WholeBody(BODY_BYTES, end, () => end(''))
      end('')
      return skippedBody()
    },
  })
  return promise.finally(() => sent.abort())
}

/**
 * One request that the transport would never send, over a connection of its own and under the same
 * reach rules. Undefined if no response came, which `patience` then knows of.
 */
export async function probeHttp(
  { target, cookies, options, patience }: HttpServer,
  probe: HttpProbe,
): Promise<HttpReply | undefined> {
  const ms = patience.next()
  if (ms === undefined) return undefined
  let channel: Channel | undefined
  try {
    const probing = withoutRenewal(options)
    const { streamable } = await httpTransports(targetFor(target, probe), cookies, probing)
    channel = new Channel(streamable, probing)
    const sending = exchange(channel.transport as StreamableTransport, probe)
    const reply = await patience.wait(probe.mayStream ? STREAM_MS : ms, sending)
    if (!reply && probe.mayStream) return undefined
    patience.note(reply !== undefined)
    if (reply instanceof Error) throw reply
    return reply ?? patience.doubt('An HTTP request got no response in time.')
  } catch (error) {
    return patience.doubt(asFault(error).message)
  } finally {
    await channel?.close()
  }
}
