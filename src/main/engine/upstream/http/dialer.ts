import { lookup } from 'node:dns/promises'
import { once } from 'node:events'
import { connect, isIP, type Socket } from 'node:net'
import type { SecureContext } from 'node:tls'
import type { HttpTarget } from '../../../../shared/contract/target.ts'
import { MINUTE, SECOND } from '../../../../shared/time.ts'
import { formatDuration } from '../../../../shared/words/durations.ts'
import { closedFault, Fault } from '../fault.ts'
import { checkAddress, checkUrl, fixedAddresses, hostOf } from '../reach.ts'
import type { Environment, Network, UpstreamOptions } from '../types.ts'
import { codeOf } from './faults.ts'
import { mayUseProxy, portOf, proxyFor, proxySetting, tunnel } from './proxy.ts'

const CONNECT_MS = 15 * SECOND

export type Reach = Pick<HttpTarget, 'allow_private_network' | 'ca_file'>
export type DialOptions = Pick<UpstreamOptions, 'clock' | 'env' | 'shellEnv' | 'network'>

const systemNetwork: Network = {
  resolve: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
  connect: (addresses, port) =>
    addresses.length === 1
      ? connect({ host: addresses[0], port })
      : connect({
          // Any name will do: it makes Node ask `lookup`, and then try each address in turn.
          host: 'judged.invalid',
          port,
          autoSelectFamily: true,
          lookup: (_host, _options, found) =>
            process.nextTick(
              found,
              null,
              addresses.map((address) => ({ address, family: isIP(address) })),
            ),
        }),
}

function reason(error: unknown): string {
  return error instanceof Error ? codeOf(error) : String(error)
}

function connectFault(message: string): Fault {
  const next_step = 'Check that the server is running, and that the URL has its host and port.'
  return new Fault('connection_lost', { stage: 'connect', message, next_step })
}

/** Opens sockets, and only to addresses that the reach rules allow. */
export class Dialer {
  readonly #reach: Reach
  readonly #options: DialOptions
  readonly #network: Network
  readonly #dialing = new Set<AbortController>()
  #trust: SecureContext | undefined
  #shellEnv: Promise<Environment> | undefined

  constructor(reach: Reach, options: DialOptions) {
    this.#reach = reach
    this.#options = options
    this.#network = options.network ?? systemNetwork
  }

  /** Rejects with a `Fault`. A `bare` socket is for a caller that brings its own TLS. */
  async dial(url: URL, { bare = false } = {}): Promise<Socket> {
    const refusal = checkUrl(url.href, this.#reach.allow_private_network)
    if (refusal) throw new Fault('connection_lost', refusal)
    const dialing = new AbortController()
    const cancelTimer = this.#options.clock.deadline(CONNECT_MS, () =>
      dialing.abort(
        connectFault(`${url.host} took no connection within ${formatDuration(CONNECT_MS)}.`),
      ),
    )
    this.#dialing.add(dialing)
    try {
      const socket = await this.#route(url, dialing.signal)
      return bare ? socket : await this.#secured(url, socket, dialing.signal)
    } catch (error) {
      throw dialing.signal.aborted ? dialing.signal.reason : error
    } finally {
      cancelTimer()
      this.#dialing.delete(dialing)
    }
  }

  /** Ends the attempts under way. */
  hangUp(): void {
    for (const dialing of this.#dialing) dialing.abort(closedFault())
  }

  async #route(url: URL, signal: AbortSignal): Promise<Socket> {
    const proxy = await this.#proxyFor(url)
    if (!proxy) return this.#connect(url, this.#allowed(url, await this.#resolve(url)), signal)

    // The proxy picks the address, so all must pass. Behind some, only the proxy has DNS.
    for (const address of await this.#resolve(url).catch(() => [])) this.#allowed(url, [address])
    const addresses = this.#allowed(proxy, await this.#resolve(proxy), true)
    const plain = await this.#connect(proxy, addresses, signal, 'the proxy ')
    const socket = await this.#secured(proxy, plain, signal)
    await tunnel(socket, proxy, url, signal).catch((error: unknown) => {
      socket.destroy()
      throw error
    })
    return socket
  }

  /** An app started from a dock lacks the proxy settings that the user's terminal has. */
  async #proxyFor(url: URL): Promise<URL | undefined> {
    const { env, shellEnv } = this.#options
    if (!mayUseProxy(url)) return undefined
    if (proxySetting(env) !== undefined) return proxyFor(url, env)
    return proxyFor(url, { ...(await (this.#shellEnv ??= shellEnv())), ...env })
  }

  async #resolve(url: URL): Promise<string[]> {
    const host = hostOf(url)
    try {
      return fixedAddresses(host) ?? (await this.#network.resolve(host))
    } catch (error) {
      throw new Fault('connection_lost', {
        stage: 'dns',
        message: `The host name ${host} could not be resolved (${reason(error)}).`,
        next_step: 'Check its spelling, and this machine’s network or VPN.',
      })
    }
  }

  #allowed(url: URL, addresses: string[], isProxy = false): string[] {
    // The user chose the proxy, and what passes through it is encrypted.
    const judged = isProxy ? new URL(`https://${url.host}`) : url
    const allowPrivate = isProxy || this.#reach.allow_private_network
    const refusals = addresses.map((address) => checkAddress(judged, address, allowPrivate))
    const allowed = addresses.filter((_address, at) => !refusals[at])
    if (allowed.length === 0 && refusals[0]) throw new Fault('connection_lost', refusals[0])
    return allowed
  }

  async #connect(url: URL, addresses: string[], signal: AbortSignal, role = ''): Promise<Socket> {
    signal.throwIfAborted()
    const socket = this.#network.connect(addresses, portOf(url))
    try {
      await once(socket, 'connect', { signal })
    } catch (error) {
      socket.destroy()
      const why = reason(error) === 'ECONNREFUSED' ? 'nothing is listening there' : 'it failed'
      const where = `${role}${url.hostname}:${portOf(url)}`
      throw connectFault(`Could not connect to ${where}: ${why} (${reason(error)}).`)
    }
    // Whoever takes the socket over finds an early error on it.
    return socket
      .setNoDelay(true)
      .setKeepAlive(true, MINUTE)
      .on('error', () => undefined)
  }

  async #secured(url: URL, socket: Socket, signal: AbortSignal): Promise<Socket> {
    if (url.protocol !== 'https:') return socket
    try {
      const { secure, trustStore } = await import('./tls.ts')
      this.#trust ??= await trustStore(this.#reach.ca_file)
      return await secure(socket, hostOf(url), this.#trust, signal)
    } catch (error) {
      socket.destroy()
      throw error
    }
  }
}
