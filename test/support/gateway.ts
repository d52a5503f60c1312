import { once } from 'node:events'
import { createServer } from 'node:http'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { onTestFinished } from 'vitest'
import { createGateway } from '../../src/main/server/gateway/index.ts'
import { IN_FLIGHT } from '../../src/shared/limits.ts'
import { testEngine } from './engine.ts'
import { startHttpServer } from './mcp-server/index.ts'

export const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
}

/** Starts a test server and adds it as a Connection. */
export async function addServer(engine, name, serverOptions = {}, settings = {}) {
  const server = await startHttpServer(serverOptions)
  onTestFinished(server.close)
  const target = { type: 'http', url: server.url, ...settings.target }
  const source = await engine.invoke('sources.add', { name, ...settings, target })
  return { ...server, source }
}

/** The engine's gateway on a free port, as one token's holder uses it. */
export async function serveGateway(engine, token, limits = {}) {
  const gateway = createGateway(engine.services, { ...IN_FLIGHT, ...limits })
  const listener = createServer((req, res) => gateway.handle(req, res))
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(async () => {
    await gateway.close()
    listener.close().closeAllConnections()
  })
  const url = `http://127.0.0.1:${listener.address().port}/mcp`
  const authorization = { authorization: `Bearer ${token}` }
  let id = 0

  function post(body, headers = {}, init = {}) {
    return fetch(url, {
      method: 'POST',
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: {
        ...authorization,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...headers,
      },
      ...init,
    })
  }

  /** The JSON-RPC answer, from a JSON body or a stream's last event. */
  async function request(method, params, headers) {
    const response = await post({ jsonrpc: '2.0', id: ++id, method, params }, headers)
    return JSON.parse(lastMessage(await response.text()))
  }

  return {
    url,
    resultsFetched: () => gateway.resultsFetched(),
    post,
    request,
    call: (name, values = {}) => request('tools/call', { name, arguments: values }),
    names: async () => (await request('tools/list')).result.tools.map(({ name }) => name),
    /** The official SDK's client of that major version, connected. */
    async client(major, options = {}, path = '') {
      const [Kind, Transport] =
        major === 1 ? [OldClient, OldTransport] : [Client, StreamableHTTPClientTransport]
      const client = new Kind(
        { name: 'test', version: '1' },
        { versionNegotiation: { mode: 'auto' }, ...options },
      )
      await client.connect(
        new Transport(new URL(url + path), { requestInit: { headers: authorization } }),
      )
      onTestFinished(() => client.close())
      return client
    },
  }
}

export function lastMessage(text) {
  return text.startsWith('{') ? text : [...text.matchAll(/^data: (.+)$/gm)].at(-1)?.[1]
}

/** An engine with the Source "Up", the Agent "Bot" that holds it, and the gateway as Bot sees it. */
export async function gatewayWithServer(serverOptions = {}, settings = {}, engineOptions = {}) {
  const engine = testEngine(engineOptions)
  const server = await addServer(engine, 'Up', serverOptions, settings)
  const agent = await engine.invoke('agents.add', { name: 'Bot', sources: ['Up'] })
  const gateway = await serveGateway(engine, agent.token)
  const lastCall = async () => (await engine.invoke('calls.list', { limit: 1 })).calls[0]
  return { engine, server, agent, gateway, lastCall }
}
