import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { request } from 'node:https'
import { text } from 'node:stream/consumers'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { Agent, fetch } from 'undici'
import { onTestFinished } from 'vitest'
import { BRIDGE_PROTOCOL } from '../../../../src/main/server/gateway/bridge/wire.ts'
import { readInvite } from '../../../../src/shared/team/invite.ts'
import { testRuntime } from '../../../support/runtime.ts'

export const ANY_PORT = '127.0.0.1:0'

/** The team port of a runtime, as ordinary HTTPS clients that were given its certificate use it. */
export async function teamOf(runtime) {
  const status = await runtime.invoke('team.status')
  const url = status.listen_url
  const ca = readFileSync(status.certificate_file ?? status.tls_cert)
  // An empty name has the certificate checked for the address, whatever `Host` a test sends.
  const start = (path, options = {}) =>
    request(url + path, { agent: false, ca, servername: '', ...options })

  async function send(path, { body, ...options } = {}) {
    const [response] = await once(start(path, options).end(body), 'response')
    const content = await text(response)
    const isJson = response.headers['content-type']?.includes('json')
    const { statusCode, headers } = response
    return { status: statusCode, headers, body: isJson ? JSON.parse(content) : content }
  }

  const post = (path, value, headers = {}, options = {}) =>
    send(path, {
      method: 'POST',
      body: JSON.stringify(value),
      headers: { 'content-type': 'application/json', ...headers },
      ...options,
    })

  return {
    ...status,
    url,
    ca,
    port: Number(new URL(url).port),
    send,
    post,
    ping: (token, headers = {}, options = {}) =>
      post(
        '/mcp',
        { jsonrpc: '2.0', id: 1, method: 'ping' },
        { authorization: `Bearer ${token}`, ...headers },
        options,
      ),
    trade: (invite) => post('/join', { code: readInvite(invite).code }),
    /** A bridge's socket, before its hello. */
    async upgrade(token, path = '/mcp') {
      const authorization = `Bearer ${token}`
      const headers = { connection: 'upgrade', upgrade: BRIDGE_PROTOCOL, authorization }
      const [, socket] = await once(start(path, { headers }).end(), 'upgrade')
      onTestFinished(() => void socket.destroy())
      return socket.on('error', () => {})
    },
    /** The official SDK's client of that major version. `prepare` has it before it connects. */
    async client(major, token, path, options = {}, prepare = (_client) => {}) {
      const [Kind, Transport] =
        major === 1 ? [OldClient, OldTransport] : [Client, StreamableHTTPClientTransport]
      const dispatcher = new Agent({ connect: { ca } })
      const client = new Kind(
        { name: 'member', version: '1' },
        { versionNegotiation: { mode: 'auto' }, ...options },
      )
      prepare(client)
      onTestFinished(() => client.close().then(() => dispatcher.destroy()))
      await client.connect(
        new Transport(new URL(url + path), {
          requestInit: { headers: { authorization: `Bearer ${token}` } },
          fetch: (to, init) => fetch(to, { ...init, dispatcher }),
        }),
      )
      return client
    },
  }
}

/** A runtime whose team port is open on loopback, with the Agent "Ann". */
export async function serving(overrides = {}) {
  const runtime = await testRuntime({ team: { listen: ANY_PORT }, ...overrides })
  const { token } = await runtime.invoke('agents.add', { name: 'Ann' })
  const invite = async (agent = 'Ann') => (await runtime.invoke('agents.invite', { agent })).invite
  return { runtime, token, invite, team: await teamOf(runtime) }
}

/** Resolves once the other end has closed it, by a reset too. */
export const closing = (socket) =>
  new Promise((resolve) =>
    socket
      .on('error', () => {})
      .once('close', resolve)
      .resume(),
  )
