import type { Dispatcher } from 'undici'
import Pool from 'undici/lib/dispatcher/pool.js'
import { SECOND } from '../../../../shared/time.ts'
import { asFault } from '../fault.ts'
import type { Dialer } from './dialer.ts'

/** HTTP/1.1 connections to the origin of `url`. Time limits are the caller's, on its Clock. */
export function openPool(url: URL, dialer: Dialer): Dispatcher {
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
