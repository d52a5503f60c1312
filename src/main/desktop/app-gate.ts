import { once } from 'node:events'
import { type AddressInfo, createServer, type Socket } from 'node:net'
import { pipeline } from 'node:stream'
import { reachedDomains } from '../../shared/app-frame.ts'
import type { AppPage } from '../../shared/contract/apps.ts'
import { systemClock } from '../engine/base/clock.ts'
import { Dialer } from '../engine/upstream/http/dialer.ts'
import { portOf } from '../engine/upstream/http/proxy.ts'
import { readLoginShellEnv } from '../engine/upstream/login-shell.ts'
import type { Environment } from '../engine/upstream/types.ts'

export type ShownApp = Pick<AppPage, 'domains' | 'allow_private_network'>

// SOCKS 5 (RFC 1928), as far as Chromium speaks it: no login, and CONNECT to a host by name.
const NO_LOGIN = Buffer.of(5, 0)
const CONNECT_BY_NAME = Buffer.of(5, 1, 0, 3)
const CONNECTED = Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0)

/** The URL to dial, if the declared origin covers this host and port. */
function covered(domain: string, host: string, port: number): URL | undefined {
  const url = new URL(domain.replace(/^ws/, 'http').replace('//*.', '//'))
  const matches = domain.includes('//*.')
    ? /^[a-z\d.-]+$/.test(host) && host.endsWith(`.${url.hostname}`)
    : host === url.hostname
  return matches && port === portOf(url) ? new URL(`${url.protocol}//${host}:${port}`) : undefined
}

async function requestOf(client: Socket): Promise<{ host: string; port: number }> {
  await once(client, 'data')
  client.write(NO_LOGIN)
  const [request] = (await once(client, 'data')) as [Buffer]
  client.pause()
  if (!request.subarray(0, 4).equals(CONNECT_BY_NAME)) throw new Error('Not a SOCKS 5 CONNECT')
  const end = 5 + request.readUInt8(4)
  return { host: request.toString('latin1', 5, end), port: request.readUInt16BE(end) }
}

/**
 * The one way from Chromium to the network: a proxy that connects only to what a shown App has
 * declared, under the address rules of a Connection. Gives its port.
 */
export async function openGate(shown: () => ShownApp[]): Promise<number> {
  let shell: Promise<Environment> | undefined
  const shellEnv = (): Promise<Environment> => (shell ??= readLoginShellEnv(process.env))

  function dial(host: string, port: number): Promise<Socket> {
    for (const app of shown()) {
      const [url] = reachedDomains(app.domains).flatMap((each) => covered(each, host, port) ?? [])
      if (!url) continue
      const dialer = new Dialer(app, { clock: systemClock, env: process.env, shellEnv })
      return dialer.dial(url, { bare: true })
    }
    throw new Error('Not declared')
  }

  async function admit(client: Socket): Promise<void> {
    const { host, port } = await requestOf(client)
    const server = await dial(host, port)
    client.write(CONNECTED)
    pipeline(client, server, client, () => server.destroy())
  }

  const gate = createServer((client) => {
    client.on('error', () => client.destroy())
    admit(client).catch(() => client.destroy())
  })
  await once(gate.unref().listen(0, '127.0.0.1'), 'listening')
  return (gate.address() as AddressInfo).port
}
