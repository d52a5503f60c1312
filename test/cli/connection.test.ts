import { expect, test } from 'vitest'
import { testCommands } from '../support/command.ts'

test.each([
  [[], 'Give --url URL, or -- COMMAND'],
  [['npx', 'server'], 'Give the name first'],
  [['--url', 'URL', '--', 'npx'], '--url is for a URL'],
  [['--url', 'URL', '--cwd', '.'], '--cwd is for a command'],
  [['--url', 'URL', '--api-key-env', 'KEY'], 'needs --api-key-header'],
  [['--url', 'URL', '--bearer-env', 'A', '--oauth'], 'Give one credential'],
  [['--url', 'URL', '--bearer-env', 'sk-live-123'], 'the name of a variable'],
])('the target %j is wrong usage', async (target, cause) => {
  const cli = await testCommands()
  const { exitCode, stderr } = await cli.run(['connection', 'add', 'crm', ...target])
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(cause) })
})
