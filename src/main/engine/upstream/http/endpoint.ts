import { type Dispatcher, Pool } from 'undici'
import { HEADER_NAME } from '../../../../mcp/headers.ts'
import type { HttpTarget } from '../../../../shared/contract/target.ts'
import { CONTRACTS, type ContractTerms } from '../../../../shared/limits.ts'
import { SECOND } from '../../../../shared/time.ts'
import { USER_AGENT } from '../drafts.ts'
import { asFault, Fault } from '../fault.ts'
import type { Inbox } from '../inbox.ts'
import type { Bearer, UpstreamOptions } from '../types.ts'
import type { Cookies } from './cookies.ts'
import { Dialer } from './dialer.ts'
import { basicCredential } from './proxy.ts'

const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/

/** The headers of every request to a target, as names and values in turn. */
export function fixedHeaders({ url, auth, headers }: HttpTarget): string[] {
  const all = new Map([['user-agent', USER_AGENT]])
  const basic = basicCredential(new URL(url))
  if (basic) all.set('authorization', basic)
  for (const [name, value] of Object.entries(headers)) all.set(name.toLowerCase(), value)
  if (auth.mode === 'bearer')
    all.set('authorization', `Bearer ${auth.token.replace(/^Bearer\s+/i, '')}`)
  if (auth.mode === 'api_key') all.set(auth.header.toLowerCase(), auth.key)
  if (auth.mode === 'oauth') all.delete('authorization')
  all.set('accept-encoding', 'identity')
  return [...all].flatMap(([name, untrimmed]) => {
    // A variable that was read from a file often ends with a line break.
    const value = untrimmed.trim()
    if (HEADER_NAME.test(name) && HEADER_VALUE.test(value)) return [name, value]
    throw new Fault('connection_lost', {
      stage: 'auth',
      message: `The header "${name}" holds a character that HTTP does not allow.`,
      next_step: 'Enter it again, without line breaks or characters outside Latin-1.',
    })
  })
}

/** HTTP/1.1 connections to the origin of `url`. Time limits are the caller's, on its Clock. */
function openPool(url: URL, dialer: Dialer): Dispatcher {
  return new Pool(url.origin, {
    allowH2: false,
    headersTimeout: 0,
    bodyTimeout: 0,
    // A Call written to a socket just as the server closes it has an unknown Outcome. So an idle
    // one is dropped before any common server would (the quickest waits 2 s), or 2 s before the
    // time that the server states.
    keepAliveTimeout: 1.5 * SECOND,
    keepAliveTimeoutThreshold: 2 * SECOND,
    keepAliveMaxTimeout: 30 * SECOND,
    connect(_options, connected) {
      dialer.dial(url).then(
        (socket) => connected(null, socket),
        (error: unknown) => connected(asFault(error), null),
      )
    },
  })
}

/** What outlasts one MCP session with a server. */
export interface Visitor {
  url: URL
  headers: string[]
  bearer: Bearer | undefined
  cookies: Cookies
}

/** The connections of one transport to its server. */
export class Endpoint {
  readonly visitor: Visitor
  readonly options: UpstreamOptions
  readonly inbox: Inbox
  readonly pool: Dispatcher
  readonly origin: string
  readonly path: string
  readonly #dialer: Dialer

  constructor(target: HttpTarget, visitor: Visitor, inbox: Inbox, options: UpstreamOptions) {
    const { url } = visitor
    this.visitor = visitor
    this.options = options
    this.inbox = inbox
    this.origin = url.origin
    this.path = url.pathname + url.search
    this.#dialer = new Dialer(target, options)
    this.pool = openPool(url, this.#dialer)
  }

  get terms(): ContractTerms {
    return CONTRACTS[this.options.contract()]
  }

  async close(): Promise<void> {
    const destroying = this.pool.destroy()
    this.#dialer.hangUp()
    await destroying
  }
}
