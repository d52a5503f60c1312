import { join } from 'node:path'
import { expect, test } from 'vitest'
import { testCli } from '../support/cli.ts'

const FILE_SERVER = join(
  import.meta.dirname,
  '../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js',
)

test('a rule is tried, added, explained and removed, in front of the real file server', async () => {
  await using cli = testCli()
  await cli.serve()
  await cli.ok('connection', 'add', 'files', '--', process.execPath, FILE_SERVER, cli.scratch)
  await cli.ok('agent', 'add', 'bot', '--source', 'files')
  async function write(name) {
    const values = JSON.stringify({ path: join(cli.scratch, name), content: 'a=b' })
    return (await cli.json(['call', 'mcp_write_file', '--args', values])).value
  }
  const { id: callId } = await write('.env')
  const conditions = ['--source', 'files', '--effect', 'changes', '--argument', '/path=*.env']
  expect(await cli.ok('rule', 'try', 'deny', ...conditions, '--since', '1h')).toMatchObject({
    matched: 1,
    total: 1,
    calls: [{ id: callId }],
  })

  const rule = await cli.ok('rule', 'add', 'deny', ...conditions)
  expect(await write('.env')).toMatchObject({ outcome: 'denied', reason: 'rule', sent: false })
  expect(await write('notes.txt')).toMatchObject({ outcome: 'succeeded' })
  const sentence = 'Deny Calls to files that may change something where /path matches "*.env"'
  expect((await cli.run(['rule', 'list'])).stdout).toContain(`${rule.id}  ${sentence}`)
  expect((await cli.run(['why', 'bot', 'mcp_write_file'])).stdout).toContain(
    `Depends on the Call. Rule ${rule.id}: ${sentence}.`,
  )
  await cli.ok('rule', 'remove', rule.id)
  expect(await cli.ok('rule', 'list')).toEqual({ rules: [] })
})

test.for([
  ['--tool a --tool b', 'Give it once'],
  ['--effect read,writes', 'Give some of read, create'],
  ['--argument /path', 'POINTER=GLOB'],
])('rule add deny %s is wrong usage', async ([options, cause]) => {
  await using cli = testCli()
  const { exitCode, value } = await cli.json(['rule', 'add', 'deny', ...options.split(' ')])
  expect([exitCode, value.error.message]).toEqual([2, expect.stringContaining(cause)])
})
