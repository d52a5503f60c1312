import { createInterface } from 'node:readline'
import { expect, onTestFinished } from 'vitest'
import { findEngine, handOver } from '../../src/main/server/discovery.ts'
import { testCli } from './cli.ts'
import { addServer, MODERN_META } from './gateway.ts'
import { stdioServer } from './mcp-server/index.ts'
import { testRuntime } from './runtime.ts'

export const eventually = (read) => expect.poll(read)

export const INITIALIZE = {
  protocolVersion: '2025-11-25',
  capabilities: {},
  clientInfo: { name: 'test', version: '1' },
}

/** An engine in this process with the Source "Up" and the Agent "Bot", and the command on its folder. */
export async function bridgeWorld(runtimeOptions = {}) {
  const cli = testCli({ env: { TOOLWATCH_PORT: '0' } })
  onTestFinished(async () => {
    const engine = await findEngine(cli.home)
    if (engine?.startedBy === 'bridge') await handOver(cli.home, engine)
    await cli.close()
  })
  const runtime = await testRuntime({ home: cli.home, ...runtimeOptions })
  const server = await addServer(runtime, 'Up')
  const { token } = await runtime.invoke('agents.add', { name: 'Bot', sources: ['Up'] })
  return { cli, runtime, server, token }
}

/**
 * The built bridge, spoken to line by line. A legacy client begins with its handshake, whose id is
 * `hello`, and a modern one with a subscription, whose id is `listen`.
 */
export function openBridge({ cli, token }, settings = {}) {
  const { modern = false, args = [], capabilities = {}, env = {}, cwd = cli.scratch } = settings
  const { notifications = { toolsListChanged: true } } = settings
  const child = cli.run(['bridge', ...args], {
    stdin: 'pipe',
    cwd,
    env: { TOOLWATCH_TOKEN: token, ...env },
  })
  const messages = []
  createInterface({ input: child.stdout }).on('line', (line) => messages.push(JSON.parse(line)))
  const write = (line) => child.stdin.write(`${line}\n`)
  const meta = { ...MODERN_META, 'io.modelcontextprotocol/clientCapabilities': capabilities }

  function send(id, method, params = {}) {
    const all = modern ? { ...params, _meta: { ...meta, ...params._meta } } : params
    write(JSON.stringify({ jsonrpc: '2.0', id, method, params: all }))
  }

  async function first(matches) {
    await eventually(() => messages.find(matches)).toBeDefined()
    return messages.find(matches)
  }

  const answer = (id) => first((message) => message.id === id && !message.method)
  const named = (method) => (message) => message.method?.endsWith(method)

  if (modern) send('listen', 'subscriptions/listen', { notifications })
  else {
    send('hello', 'initialize', { ...INITIALIZE, capabilities })
    send(undefined, 'notifications/initialized')
  }
  return {
    child,
    messages,
    write,
    send,
    answer,
    request(id, method, params?) {
      send(id, method, params)
      return answer(id)
    },
    /** The first request or notification whose method ends so. */
    heard: (method) => first(named(method)),
    count: (method) => messages.filter(named(method)).length,
  }
}

/** Adds the Source "My files": a command that follows the client. */
export async function withCommand() {
  const world = await bridgeWorld()
  const target = { type: 'stdio', ...stdioServer() }
  await world.runtime.invoke('sources.add', { name: 'My files', target, follow_client: true })
  await world.runtime.invoke('agents.assign', { agent: 'Bot', sources: ['My files'] })
  return world
}

/** The pid, folder, arguments and variables of the process behind a bridge. */
export const processOf = async (bridge) =>
  JSON.parse(
    (await bridge.request('who', 'tools/call', { name: 'process' })).result.content[0].text,
  )
