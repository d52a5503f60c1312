import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { testCli } from '../support/cli.ts'
import { scratchFolder } from '../support/engine.ts'
import { flawedHttpServer } from '../support/flawed-server/index.ts'

const SERVERS = join(import.meta.dirname, '../../node_modules/@modelcontextprotocol')

test.for([['everything'], ['filesystem', '.'], ['memory'], ['basic-vanillajs', '--stdio']])(
  'the reference server %s gets no error',
  async ([name, ...args]) => {
    await using cli = testCli()
    const script = join(SERVERS, `server-${name}/dist/index.js`)
    const line = ['lint', '--timeout', '20', '--', process.execPath, script, ...args]
    const { exitCode, value } = await cli.json(line)
    expect(value.findings.filter(({ level }) => level === 'error')).toEqual([])
    expect(value.rules).toEqual(expect.arrayContaining(['unknown-method', 'app-link', 'exit']))
    expect(exitCode).toBe(0)
  },
)

const PYTHON = process.env.TOOLWATCH_TEST_PYTHON

test.skipIf(!PYTHON)('a server of the Python SDK gets no error', async () => {
  await using cli = testCli()
  const script = join(import.meta.dirname, '../relay/transcripts/server.py')
  const { findings } = await cli.ok('lint', '--timeout', '20', '--', PYTHON, script)
  // It answers an unknown method with -32602.
  expect(findings).toContainEqual(
    expect.objectContaining({ rule: 'unknown-method', level: 'warning' }),
  )
})

test('the example server, which speaks both eras over stdio, has no error', async () => {
  await using cli = testCli()
  const script = join(import.meta.dirname, '../../dist/example-server/index.js')
  const report = await cli.ok('lint', '--timeout', '20', '--', process.execPath, script)
  expect(report.protocol_versions).toEqual(['2026-07-28', '2025-11-25'])
})

test('an error fails the command and its JUnit case, and a warning does neither', async () => {
  await using cli = testCli()
  const tools = [{ name: '<b>\u001B[2J', inputSchema: { type: 'object' } }]
  await using open = await flawedHttpServer({ era: 'legacy', flaw: 'origin', tools })
  await using odd = await flawedHttpServer({ era: 'legacy', tools })
  const file = join(scratchFolder(), 'out/lint.xml')
  const [failed] = await Promise.all([
    cli.run(['lint', '--url', open.url, '--junit', file, '--timeout', '20']),
    cli.ok('connection', 'add', 'odd', '--url', odd.url),
  ])
  expect(failed.exitCode).toBe(1)
  expect(failed.stdout).toMatch(/^error origin \/http\/origin\n.*\n {2}Fix: .*\n {2}https:/)
  expect(failed.stdout).toContain('warning hidden-text /tools/<b>‹U+001B›[2J/name')
  expect(failed.stdout).toContain('1 error, 2 warnings: ')
  const xml = readFileSync(file, 'utf8')
  expect(xml).toContain('failures="1"')
  expect(xml).toContain('name="origin"><failure type="origin"')
  expect(xml).toContain('name="hidden-text"><system-out>warning /tools/&#60;b&#62;')

  const [warned, both] = await Promise.all([
    cli.json(['lint', '--source', 'odd', '--timeout', '20']),
    cli.json(['lint', '--source', 'odd', '--url', odd.url]),
  ])
  expect(warned).toMatchObject({ exitCode: 0, value: { findings: { length: 2 } } })
  expect(both.exitCode).toBe(2)
})
