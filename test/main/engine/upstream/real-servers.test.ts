import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { fileURLToPath } from 'node:url'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import { expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { connect, LEGACY, MODERN, serve, textOf } from './support.ts'

const EVERYTHING = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'),
)

async function everythingAt(mode, path) {
  const { port, close } = await serve()
  await close()
  const child = spawn(process.execPath, [EVERYTHING, mode], { env: { PORT: String(port) } })
  onTestFinished(() => void child.kill('SIGKILL'))
  child.stdout.resume()
  await new Promise((resolve) => {
    child.stderr.on('data', (text) => String(text).includes(String(port)) && resolve())
  })
  return { type: 'http', url: `http://localhost:${port}${path}` }
}

test.each([
  ['stdio', async () => ({ type: 'stdio', command: process.execPath, args: [EVERYTHING] })],
  ['Streamable HTTP', () => everythingAt('streamableHttp', '/mcp')],
  ['HTTP+SSE', () => everythingAt('sse', '/sse')],
])('server-everything lists, answers and reports progress over %s', async (_name, target) => {
  const { upstream, call } = connect(await target(), { contract: 'extended', listens: true })
  const listing = await upstream.list()
  expect(listing.protocolVersion).toBe(LEGACY)
  expect(listing.server).toMatchObject({ has_prompts: true, has_resources: true })
  expect(listing.tools.map(({ name }) => name)).toContain('get-sum')
  expect(textOf(await call('echo', { message: 'héllo' }))).toBe('Echo: héllo')

  const steps = []
  const onProgress = ({ progress }) => steps.push(progress)
  await call('trigger-long-running-operation', { duration: 0.02, steps: 2 }, { onProgress })
  expect(steps).toEqual([1, 2])
})

test('the SDK’s 2026-07-28 server accepts our headers, and announces changes to us', async () => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'sdk', version: '2' })
    const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) })
    server.registerTool('where', { inputSchema }, ({ region }) => ({
      content: [{ type: 'text', text: region }],
    }))
    return server
  })
  const server = createServer(toNodeHandler(handler)).listen(0, '127.0.0.1')
  onTestFinished(() => server.close().closeAllConnections())
  await once(server, 'listening')
  const url = `http://127.0.0.1:${server.address().port}/mcp`
  const { upstream, call, logged, stale } = connect({ type: 'http', url }, { listens: true })

  expect(await upstream.list()).toMatchObject({ protocolVersion: MODERN, server: { name: 'sdk' } })
  const headerParameters = [{ header: 'Region', path: ['region'] }]
  expect(textOf(await call('where', { region: ' Zürich' }, { headerParameters }))).toBe(' Zürich')
  expect(await call('where', { region: 'a' })).toMatchObject({ kind: 'rpc_error', code: -32020 })

  await logged('received', 'subscriptions/acknowledged')
  handler.notify.toolsChanged()
  await stale.waitFor()
})

test('the SDK’s stdio server is spoken to in 2026-07-28', async () => {
  const script = `
    import { McpServer } from '@modelcontextprotocol/server'
    import { serveStdio } from '@modelcontextprotocol/server/stdio'
    serveStdio(() => {
      const server = new McpServer({ name: 'sdk', version: '2' })
      server.registerTool('hi', {}, () => ({ content: [{ type: 'text', text: 'hello' }] }))
      return server
    })`
  const args = ['--input-type=module', '-e', script]
  const target = { type: 'stdio', command: process.execPath, args, cwd: import.meta.dirname }
  const { upstream, call } = connect(target, { listens: true })
  expect((await upstream.list()).protocolVersion).toBe(MODERN)
  expect(textOf(await call('hi'))).toBe('hello')
})
