/** An IPv6 `host` has no brackets. */
export interface Address {
  host: string
  port: number
}

/** `HOST:PORT`, as in a URL. */
export function addressText({ host, port }: Address): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`
}

export function originOf(address: Address): string {
  return new URL(`https://${addressText(address)}`).origin
}

/** Reads `HOST:PORT` or `[IPV6]:PORT`, or a host alone where there is a `usualPort`. */
export function readAddress(text: string, usualPort?: number): Address | undefined {
  const [, host, digits] = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i.exec(text.trim()) ?? []
  const port = digits === undefined ? usualPort : Number(digits)
  const url = host === undefined ? null : URL.parse(`https://${host}`)
  if (!url || port === undefined || port > 65_535) return undefined
  return { host: bareHost(url), port }
}

export function addressOf(origin: string): Address {
  const url = new URL(origin)
  return { host: bareHost(url), port: Number(url.port || 443) }
}

function bareHost({ hostname }: URL): string {
  return hostname.replaceAll(/[[\]]/g, '')
}
