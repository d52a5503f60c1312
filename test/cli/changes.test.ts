import { afterAll, beforeAll, expect, test } from 'vitest'
import { testCli } from '../support/cli.ts'
import { startHttpServer, tool } from '../support/mcp-server/index.ts'

const cli = testCli()
const text = async (...args) => (await cli.run(args)).stdout
let server

beforeAll(async () => {
  server = await startHttpServer({ tools: [tool('find'), tool('gone')] })
  await cli.serve()
  await cli.ok('connection', 'add', 'crm', '--url', server.url)
  await Promise.all([cli.ok('connection', 'review', 'crm', 'on'), cli.ok('agent', 'add', 'bot')])
  await cli.ok('agent', 'assign', 'bot', 'crm')
  const inputSchema = { type: 'object', properties: { ids: { type: 'array' } }, required: ['ids'] }
  server.setTools([tool('find', { description: 'Finds\u202e', inputSchema })])
  await cli.ok('connection', 'check', 'crm')
})

afterAll(() => Promise.all([cli.close(), server.close()]))

test('history lists the versions, and diff explains the latest change with its impact', async () => {
  const [history, diff] = await Promise.all([
    cli.ok('connection', 'history', 'crm'),
    text('connection', 'diff', 'crm'),
  ])
  expect(history.versions).toMatchObject([{ changes: { breaking: 2 } }, { changes: null }])
  expect(diff).toContain('1 removed, 1 changed (2 breaking)')
  expect(diff).toContain('Breaking: Argument "ids" is new and required.')
  expect(diff).toMatch(/Agents affected +bot/)
})

test('a Tool that awaits review is shown line by line, with invisible characters written out', async () => {
  const lines = await text('connection', 'diff', 'crm', '--review', '--tool', 'find')
  expect(lines).toContain(
    '-   "description": "The find Tool",\n+   "description": "Finds‹U+202E›",',
  )
})

test('fit gives an estimate, and each refusal with its pointer and fix', async () => {
  const report = await text('fit', '--source', 'crm', '--client', 'cursor')
  expect(report).toMatch(/^1 Tool, about \d+ tokens \(an estimate\)/)
  expect(report).toContain('Add "items".\n    /inputSchema/properties/ids')
  expect(report).not.toContain('Clients usually adapt this')
})
