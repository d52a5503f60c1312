import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { Agent, request } from 'undici'
import { expect, onTestFinished, test } from 'vitest'
import {
  type HttpOptions,
  selfSignedCertificate,
  STANDARD_TOOLS,
  startHttpServer,
  stdioServer,
  tool,
} from './index.ts'

const INFO = { name: 'test', version: '1' }
const ECHO = { name: 'echo', arguments: { a: 1 } }
const ECHOED = [{ type: 'text', text: '{"a":1}' }]

async function serve(options: HttpOptions) {
  const server = await startHttpServer(options)
  onTestFinished(server.close)
  return server
}

async function connect(transport, options = {}) {
  const client = new Client(INFO, { versionNegotiation: { mode: 'auto' }, ...options })
  await client.connect(transport)
  onTestFinished(() => client.close())
  return client
}

const overHttp = (server) => new StreamableHTTPClientTransport(new URL(server.url))

test.for<HttpOptions>([
  { revision: '2024-11-05', sseTransport: true },
  { revision: '2025-03-26', replies: 'sse' },
  { revision: '2025-06-18', sessions: true },
  { revision: ['2026-07-28', '2025-11-25'] },
])('the 1.x client lists and calls: %j', async (options) => {
  const server = await serve(options)
  const client = new OldClient(INFO)
  const Transport = options.sseTransport ? SSEClientTransport : OldTransport
  await client.connect(new Transport(new URL(server.url)))
  expect((await client.listTools()).tools).toEqual(STANDARD_TOOLS)
  expect((await client.callTool(ECHO)).content).toEqual(ECHOED)
  await client.close()
})

test.for(['2025-11-25', '2026-07-28'])('the 2.x client uses %s over HTTP', async (revision) => {
  const server = await serve({ revision, sessions: true, pageSize: 2 })
  const changed = Promise.withResolvers()
  const onChanged = (_error, tools) => changed.resolve(tools)
  const client = await connect(overHttp(server), {
    listChanged: { tools: { debounceMs: 0, onChanged } },
  })
  expect(client.getNegotiatedProtocolVersion()).toBe(revision)
  expect((await client.listTools()).tools).toEqual(STANDARD_TOOLS)

  const steps = []
  await client.callTool({ name: 'progress' }, { onprogress: (step) => steps.push(step.progress) })
  expect(steps).toEqual([1, 2, 3])

  const abort = new AbortController()
  const holding = client.callTool({ name: 'hold' }, { signal: abort.signal })
  const call = await server.waitForCall(2)
  abort.abort()
  await expect(holding).rejects.toThrow(/abort/i)
  await call.cancelled

  await server.waitForRequest(revision === '2026-07-28' ? 'subscriptions/listen' : 'GET')
  server.setTools([tool('new')])
  server.announceChange()
  expect(await changed.promise).toEqual([tool('new')])
})

test.for(['2024-11-05', '2026-07-28'])('the 2.x client uses %s over stdio', async (revision) => {
  const client = await connect(new StdioClientTransport(stdioServer({ revision })))
  expect(client.getNegotiatedProtocolVersion()).toBe(revision)
  const holding = client.callTool({ name: 'hold' })
  expect((await client.callTool(ECHO)).content).toEqual(ECHOED)
  await client.callTool({ name: 'release' })
  expect((await holding).content).toEqual([{ type: 'text', text: 'released' }])
  await expect(client.callTool({ name: 'exit' })).rejects.toThrow(/closed/i)
})

test('a forgotten session gets 404, and an intercepted request never runs', async () => {
  const server = await serve({ sessions: true })
  const client = await connect(overHttp(server))
  server.intercept((message, _req, res) => message?.method === 'tools/call' && !!res.destroy())
  await expect(client.callTool(ECHO)).rejects.toThrow('fetch failed')
  server.intercept(undefined)
  server.forgetSessions()
  await expect(client.callTool(ECHO)).rejects.toThrow('Session not found')
  expect(server.calls).toEqual([])
})

test('over TLS it demands its token, and echoes every digit', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'toolwatch-tls-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const { tls } = selfSignedCertificate(folder)
  const server = await serve({ tls, token: 'right' })
  const post = (token: string) =>
    request(server.url, {
      dispatcher: new Agent({ connect: { ca: tls.cert } }),
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: '{"id":1,"method":"tools/call","params":{"name":"echo","arguments":{"n":9007199254740993}}}',
    })
  expect((await post('wrong')).statusCode).toBe(401)
  expect(await (await post('right')).body.text()).toContain('9007199254740993')
})
