import { describe, expect, test } from 'vitest'
import { LIMITS } from '../../../../src/shared/limits.ts'
import { tool } from '../../../support/mcp-server/index.ts'
import { answer, json, on, overHttp } from './support.ts'

const tools = (length) => Array.from({ length }, (_, at) => tool(`t${at}`))
const listing = (page) =>
  on('tools/list', (res, message) => json(res, answer(message, page(message.params.cursor))))
const rawList = (text) =>
  on('tools/list', (res, { id }) => json(res, `{"jsonrpc":"2.0","id":${id},"result":${text}}`))
const failing = (res, { id }, code) =>
  json(res, JSON.stringify({ jsonrpc: '2.0', id, error: { code, message: 'No' } }))

function weighing(bytes) {
  const list = tools(16)
  const used = list.reduce((sum, entry) => sum + JSON.stringify(entry).length, 0)
  const share = Math.floor((bytes - used) / 32)
  for (const entry of list) entry.description += 'é'.repeat(share)
  list[0].description += 'x'.repeat(bytes - used - share * 32)
  return list
}

test.each([
  ['4,096 Tools', (past) => ({ tools: tools(LIMITS.catalogTools + past) })],
  ['4,096 Tools', (past) => ({ tools: tools(LIMITS.catalogTools + past), pageSize: 1000 })],
  ['128 pages', (past) => ({ tools: tools(LIMITS.catalogPages + past), pageSize: 1 })],
  ['4 MiB', (past) => ({ tools: weighing(LIMITS.catalogBytes + past), pageSize: 4 })],
])('a catalog of %s passes, and one more fails', async (limit, options) => {
  const atLimit = options(0)
  expect(await (await overHttp(atLimit)).names()).toEqual(atLimit.tools.map(({ name }) => name))
  expect(await (await overHttp(options(1))).failure()).toMatchObject({
    stage: 'limit',
    message: expect.stringContaining(limit),
  })
})

test('a page over 4 MiB fails under strict with the switch offered', async () => {
  const { failure, names, settings } = await overHttp({ tools: weighing(LIMITS.catalogBytes) })
  expect(await failure()).toMatchObject({ stage: 'limit', fix: { action: 'use_extended' } })
  settings.contract = 'extended'
  expect(await names()).toHaveLength(16)
})

test('a Check has 30 s for all of its pages together', async () => {
  const waiting = []
  const { server, failure, clock } = await overHttp({
    tools: tools(3),
    pageSize: 1,
    ...on('tools/list', () => new Promise((resume) => waiting.push(() => resume(false)))),
  })
  const failed = failure()
  await server.waitForRequest('tools/list')
  await clock.advance(LIMITS.checkMs - 1)
  waiting[0]()
  await server.waitForRequest('tools/list', 2)
  await clock.advance(1)
  expect(await failed).toMatchObject({ stage: 'timeout', message: expect.stringContaining('30 s') })
})

test('a server that never shakes hands times out', async () => {
  const { server, failure, clock } = await overHttp({ intercept: () => true })
  const failed = failure()
  await server.waitForRequest('server/discover')
  await clock.advance(3000)
  await server.waitForRequest('initialize')
  await clock.advance(LIMITS.checkMs - 3000)
  expect((await failed).stage).toBe('timeout')
})

test('entries come as compact JSON with every digit, whatever they are', async () => {
  const { upstream } = await overHttp(
    rawList(
      String.raw`{"_meta":{"tools":[1]}, "tools" : [ {"name": "\u00e9]\\", "max": 9007199254740993} , null, ["a,b"], {"name":1} ], "nextCursor":null}`,
    ),
  )
  expect((await upstream.list()).tools).toEqual([
    { name: 'é]\\', json: String.raw`{"name":"é]\\","max":9007199254740993}` },
    { name: undefined, json: 'null' },
    { name: undefined, json: '["a,b"]' },
    { name: undefined, json: '{"name":1}' },
  ])
})

test('one Tool nested 100,000 levels deep does not hide the others', async () => {
  const deep = `{"name":"deep","inputSchema":${'['.repeat(100_000)}${']'.repeat(100_000)}}`
  const { names } = await overHttp(rawList(`{"tools":[${deep},{"name":"flat"}]}`))
  expect(await names()).toEqual(['deep', 'flat'])
})

test('a Call’s result that has a `tools` array stays whole during a listing', async () => {
  const { server, upstream, call } = await overHttp(on('tools/list', () => {}))
  upstream.list().catch(() => {})
  await server.waitForRequest('tools/list')
  expect(await call('raw', { result: { tools: [1] } })).toMatchObject({ value: { tools: [1] } })
})

test.each([
  ['no list', rawList('{}')],
  ['a list with a hole', rawList('{"tools":[{},,{}]}')],
  ['a list with a broken entry', rawList('{"tools":[{name}]}')],
  ['an error', on('tools/list', (res, message) => failing(res, message, -32601))],
])('an answer with %s fails at protocol', async (_what, options) => {
  expect((await (await overHttp(options)).failure()).stage).toBe('protocol')
})

test('a server that has no Tools and says so has an empty catalog', async () => {
  const { upstream } = await overHttp({
    capabilities: { prompts: {} },
    ...on('tools/list', (res, message) => failing(res, message, -32601)),
  })
  expect(await upstream.list()).toMatchObject({ tools: [], server: { has_prompts: true } })
})

test.each([
  ['the same Tools and cursor', () => ({ tools: tools(2), nextCursor: '8' })],
  ['the same Tools under new cursors', (cursor) => ({ tools: tools(2), nextCursor: `${cursor}+` })],
  ['a cycle of cursors', (cursor) => ({ tools: [], nextCursor: cursor === 'a' ? 'b' : 'a' })],
  ['a cursor that is no string', () => ({ tools: [], nextCursor: 2 })],
])('pages with %s fail at pagination', async (_what, page) => {
  const { failure } = await overHttp(listing(page), { contract: 'extended' })
  expect((await failure()).stage).toBe('pagination')
})

describe('an empty cursor', () => {
  const first = { tools: [tool('a')], nextCursor: '' }
  const thenError = (code) =>
    on('tools/list', (res, message) =>
      message.params.cursor === ''
        ? failing(res, message, code)
        : json(res, answer(message, first)),
    )

  test('is followed', async () => {
    const { names } = await overHttp(
      listing((cursor) => (cursor === '' ? { tools: [tool('b')] } : first)),
    )
    expect(await names()).toEqual(['a', 'b'])
  })

  test.each([
    ['the same page', listing(() => first)],
    ['-32602', thenError(-32602)],
  ])('that leads to %s ends the list under extended only', async (_what, options) => {
    const { failure, upstream, settings } = await overHttp(options)
    expect(await failure()).toMatchObject({ stage: 'pagination', fix: { action: 'use_extended' } })
    settings.contract = 'extended'
    expect(await upstream.list()).toMatchObject({
      tools: [{ name: 'a' }],
      warnings: [expect.stringContaining('empty')],
    })
  })

  test('that leads to any other error fails the Check', async () => {
    const { failure } = await overHttp(thenError(-32603), { contract: 'extended' })
    expect((await failure()).stage).toBe('pagination')
  })
})
