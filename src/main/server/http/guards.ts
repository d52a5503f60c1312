import type { IncomingHttpHeaders } from 'node:http'

/** Any port passes, because the near end of an SSH tunnel may have another number. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?$/i

/**
 * Why a request must not reach any route. A web page can make a browser send to this port, but
 * cannot hide that it did: under its own host name (DNS rebinding) or with its own Origin.
 */
export function foreignness(headers: IncomingHttpHeaders): string | undefined {
  if (LOOPBACK_HOST.test(headers.host ?? '')) return foreignOrigin('http', headers)
  return 'The Host header must name 127.0.0.1 or localhost.'
}

export function foreignOrigin(
  scheme: 'http' | 'https',
  { host, origin }: IncomingHttpHeaders,
): string | undefined {
  if (origin === undefined || origin === `${scheme}://${host}`) return undefined
  return 'Requests from the pages of another origin are refused.'
}
