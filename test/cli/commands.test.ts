import { expect, onTestFinished, test } from 'vitest'
import { apiCaller } from '../main/server/catalog-api/caller.ts'
import { startCollector } from '../support/collector.ts'
import { commandsOn } from '../support/command.ts'
import { scratchFolder } from '../support/engine.ts'
import { addServer } from '../support/gateway.ts'
import { selfSignedCertificate, startHttpServer } from '../support/mcp-server/index.ts'
import { send, testRuntime } from '../support/runtime.ts'

/** An engine in this process, and the commands that reach it through its port. */
async function testCommands(options) {
  const runtime = await testRuntime(options)
  return { runtime, ...commandsOn(runtime.home) }
}

test('an API key and a CA file reach the server, and each edit shows in the Source', async () => {
  const cli = await testCommands({ env: { KEY: 'key-from-variable' } })
  const { tls, caFile } = selfSignedCertificate(scratchFolder())
  const server = await startHttpServer({ tls })
  onTestFinished(server.close)
  const key = ['--api-key-header', 'X-Key', '--api-key-stdin']
  const added = await cli.run(
    ['connection', 'add', 'crm', '--url', server.url, '--ca', caFile, ...key],
    { input: 'key-from-stdin\r\n' },
  )
  expect(added.stdout).toMatch(/^Credential +API key in X-Key, kept in the keychain$/m)
  expect(server.requests.at(-1).headers['x-key']).toBe('key-from-stdin')

  const changes = ['--api-key-env', 'KEY', '--timeout', '5', '--no-payloads', '--mute']
  const { stdout } = await cli.run(['connection', 'edit', 'crm', ...changes])
  expect(stdout).toMatch(/from the variable KEY[^]*Timeout +5 s[^]*not retained[^]*muted/)
  expect(server.requests.at(-1).headers['x-key']).toBe('key-from-variable')
})

test('arguments from a file with a byte-order mark are read like any others', async () => {
  const cli = await testCommands()
  await addServer(cli.runtime, 'Up')
  const { stdout } = await cli.run(['call', 'mcp_echo', '--args', '\ufeff{"id":7}\r\n'])
  expect(stdout).toBe('{"id":7}')
})

test('logout refuses a Connection whose credential it would not remove', async () => {
  const cli = await testCommands()
  const server = await startHttpServer({ token: 'token-0123456789' })
  onTestFinished(server.close)
  const add = ['connection', 'add', 'crm', '--url', server.url, '--bearer-stdin']
  await cli.run(add, { input: 'token-0123456789\n' })
  const { exitCode, stderr } = await cli.run(['connection', 'logout', 'crm'])
  expect({ exitCode, stderr }).toEqual({
    exitCode: 2,
    stderr: expect.stringContaining('--no-auth'),
  })
})

test('settings changes what it names, and keeps the rest', async () => {
  const cli = await testCommands()
  await cli.ok('settings', '--call-retention-days', '90', '--no-notifications')
  await cli.ok('settings', '--payload-limit-mib', '2048')
  expect(await cli.ok('settings')).toEqual({
    port: 7337,
    call_retention_days: 90,
    payload_limit_mib: 2048,
    notifications: false,
    telemetry_url: null,
  })
  expect((await cli.run(['settings'])).stdout).toContain(
    `7337 (this engine was started at ${cli.runtime.url})`,
  )
  expect((await cli.json(['settings', '--call-retention-days', '0'])).exitCode).toBe(2)
})

test('a new port moves the running engine, and a taken one changes nothing', async () => {
  const cli = await testCommands()
  const other = await startHttpServer()
  const change = ['settings', '--port', String(other.port), '--call-retention-days', '5']
  expect((await cli.json(change)).value.error.code).toBe('port_taken')
  expect(await cli.ok('settings')).toMatchObject({ port: 7337, call_retention_days: 30 })

  await other.close()
  expect((await cli.run(change)).stdout).toMatch(new RegExp(`^Port +${other.port}\n`))
  expect((await cli.ok('status')).url).toBe(`http://127.0.0.1:${other.port}`)
})

test('api-token revokes every token, and issues none without a key', async () => {
  const cli = await testCommands()
  const api = await apiCaller(cli.runtime)
  expect((await cli.json(['api-token', '--permission', 'agent:read'])).exitCode).toBe(2)
  expect((await api.get('/tool-sources')).status).toBe(200)
  await cli.ok('api-token', '--revoke-all')
  expect((await api.get('/tool-sources')).status).toBe(401)
})

test('an Agent is renamed, unless the name is taken', async () => {
  const cli = await testCommands()
  const { id } = await cli.ok('agent', 'add', 'cursor')
  await cli.ok('agent', 'add', 'zed')
  expect((await cli.json(['agent', 'rename', 'cursor', 'Zed'])).exitCode).toBe(2)
  expect(await cli.ok('agent', 'rename', 'cursor', 'laptop')).toMatchObject({ id, name: 'laptop' })
})

test('why, the report and telemetry work from the command line', async () => {
  const cli = await testCommands()
  const [server, collector] = await Promise.all([startHttpServer(), startCollector()])
  onTestFinished(server.close)
  onTestFinished(collector.close)
  await cli.ok('telemetry', collector.url)
  await cli.ok('connection', 'add', 'Up', '--url', server.url)
  await cli.ok('agent', 'add', 'Bot')
  const unassigned = await cli.ok('why', 'Bot', 'mcp_echo')
  cli.runtime.clock.jump(1)
  await cli.ok('agent', 'assign', 'Bot', 'Up')

  expect(await cli.ok('why', 'Bot', 'mcp_echo')).toMatchObject({ callable: true })
  const { stdout } = await cli.run(['why', 'Bot', 'mcp_echo', '--at', unassigned.at])
  expect(stdout).toMatch(
    /^Bot could not call mcp_echo[^]*NO {3}The Source is assigned {2,}Up is not[^]*\n\nFix: Assign Up to Bot\.$/,
  )

  await cli.ok('call', 'mcp_announce', '--args', '{"tools":[]}')
  await cli.ok('connection', 'check', 'Up')
  cli.runtime.clock.jump(1)
  expect(await cli.ok('report')).toMatchObject({
    outages: [],
    catalog_changes: [{ source_name: 'Up', removed: 9 }],
  })
  expect((await cli.run(['report'])).stdout).toContain('1, of which 1 breaking')

  await cli.runtime.stop()
  expect(collector.spans().map(({ name }) => name)).toContain('tools/call mcp_announce')
})

test('status leads from an unknown Outcome to the commands that settle it', async () => {
  const cli = await testCommands()
  await addServer(cli.runtime, 'Up')
  const { token } = await cli.ok('agent', 'add', 'Bot', '--source', 'Up')
  await send(`${cli.runtime.url}/mcp`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mcp_exit"}}',
  })
  const { exitCode, stdout } = await cli.run(['status', '--check'])
  expect(exitCode).toBe(1)
  const { calls } = await cli.ok(.../`toolwatch (calls .*?)`/.exec(stdout)[1].split(' '))
  await cli.ok('calls', 'resolve', calls[0].id, '--ran')
  expect((await cli.ok('status', '--check')).attention).toEqual([])
})
