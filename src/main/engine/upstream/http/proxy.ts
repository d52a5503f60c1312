import { request } from 'node:http'
import type { Socket } from 'node:net'
import { unescape } from 'node:querystring'
import ipaddr from 'ipaddr.js'
import { Fault } from '../fault.ts'
import { hostOf, namesLoopback } from '../reach.ts'
import type { Environment } from '../types.ts'

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80))
}

/** The Basic credential in a URL's user info, if it has any. */
export function basicCredential({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined
  return `Basic ${Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64')}`
}

function proxyFault(message: string): Fault {
  const next_step = 'Check HTTPS_PROXY, or list the server’s host in NO_PROXY.'
  return new Fault('connection_lost', { stage: 'connect', message, next_step })
}

function exempts(entry: string, url: URL): boolean {
  const host = hostOf(url)
  if (entry === '*' || entry === host) return true
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry)
    const address = ipaddr.isValid(host) ? ipaddr.parse(host) : undefined
    return address?.kind() === range[0].kind() && address.match(range)
  }
  const [, name, port] = /^\*?\.?(.+?)(?::(\d+))?$/.exec(entry) ?? []
  if (name === undefined || (port !== undefined && Number(port) !== portOf(url))) return false
  return url.hostname === name || url.hostname.endsWith(`.${name}`)
}

/** Plain HTTP goes only to this machine or a private network, and so never through a proxy. */
export function mayUseProxy(url: URL): boolean {
  return url.protocol === 'https:' && !namesLoopback(url)
}

/** Empty when the variable is set to say that there is no proxy. */
export function proxySetting(env: Environment): string | undefined {
  return (env.https_proxy || (env.HTTPS_PROXY ?? env.https_proxy))?.trim()
}

export function proxyFor(url: URL, env: Environment): URL | undefined {
  const setting = proxySetting(env)
  if (!setting || !mayUseProxy(url)) return undefined
  const exempt = (env.no_proxy || env.NO_PROXY || '').toLowerCase().split(/[\s,]+/)
  if (exempt.some((entry) => exempts(entry, url))) return undefined
  const proxy = URL.parse(setting.includes('://') ? setting : `http://${setting}`)
  if (proxy?.protocol === 'http:' || proxy?.protocol === 'https:') return proxy
  throw proxyFault('HTTPS_PROXY is not an http:// or https:// URL.')
}

/** Asks the proxy at the other end of `socket` to connect it to the host of `url`. */
export function tunnel(socket: Socket, proxy: URL, url: URL, signal: AbortSignal): Promise<void> {
  const authority = `${url.hostname}:${portOf(url)}`
  const credential = basicCredential(proxy)
  return new Promise((resolve, reject) => {
    const refuse = (why: string): void =>
      reject(proxyFault(`The proxy ${proxy.host} did not connect to ${authority}: ${why}.`))
    request({
      method: 'CONNECT',
      path: authority,
      headers: { host: authority, ...(credential && { 'proxy-authorization': credential }) },
      createConnection: () => socket,
      signal,
    })
      .on('connect', ({ statusCode }) =>
        statusCode === 200 ? resolve() : refuse(`HTTP ${statusCode}`),
      )
      .on('error', (error) => refuse(error.message))
      .end()
  })
}
