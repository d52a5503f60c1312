import { expect, onTestFinished, test } from 'vitest'
import { commandsOn, testCommands } from '../support/command.ts'
import { scratchFolder } from '../support/engine.ts'
import { addServer } from '../support/gateway.ts'
import { selfSignedCertificate, startHttpServer } from '../support/mcp-server/index.ts'

test.each([
  [[], 'Give --url URL, or -- COMMAND'],
  [['npx', 'server'], 'Give the name first'],
  [['--url', 'URL', '--', 'npx'], '--url is for a URL'],
  [['--url', 'URL', '--cwd', '.'], '--cwd is for a command'],
  [['--url', 'URL', '--api-key-env', 'KEY'], 'needs --api-key-header'],
  [['--url', 'URL', '--bearer-env', 'A', '--oauth'], 'Give one credential'],
  [['--url', 'URL', '--bearer-env', 'sk-live-123'], 'the name of a variable'],
  [['--url', 'URL', '--bearer-stdin'], 'stdin was empty'],
  [['--url', 'URL', '--timeout', '1801'], 'above 0 and up to 1800'],
])('the target %j is wrong usage', async (target, cause) => {
  const cli = commandsOn(scratchFolder())
  const { exitCode, stderr } = await cli.run(['connection', 'add', 'crm', ...target])
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(cause) })
})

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
