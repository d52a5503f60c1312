import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { installation } from '../../src/installation/paths.ts'

const client = new Client(
  { name: 'test', version: '1' },
  { capabilities: { elicitation: { form: {} } } },
)
const answers = []
client.setRequestHandler('elicitation/create', () => answers.shift())

beforeAll(() => {
  const { run, exampleServer } = installation()
  return client.connect(new StdioClientTransport({ ...run(exampleServer), stderr: 'ignore' }))
})
afterAll(() => client.close())

const call = (name, args = {}, options = {}) => client.callTool({ name, arguments: args }, options)
const stock = async () =>
  (await call('browse_books')).structuredContent.books.map((book) => book.in_stock)

test('an order that cannot be filled takes nothing, and one that can lowers the stock', async () => {
  const before = await stock()
  const short = await call('create_order', { items: [{ book_id: 1 }, { book_id: 2 }] })
  expect(short.isError).toBe(true)
  expect(await stock()).toEqual(before)
  await call('create_order', { items: [{ book_id: 1, copies: 3 }] })
  expect(await stock()).toEqual(before.with(0, before[0] - 3))
})

test('a deleted book is no longer found', async () => {
  await call('delete_book', { book_id: 3 })
  expect((await call('browse_books', { genre: 'science' })).structuredContent.books).toEqual([])
})

test('the stocktake reports progress', async () => {
  const steps = []
  await call('run_stocktake', { shelves: 1 }, { onprogress: (step) => steps.push(step.message) })
  expect(steps).toEqual(['Counting shelf 1'])
})

test('an order is refunded only once that is confirmed, and its resource says so', async () => {
  const before = await stock()
  const { id } = (await call('create_order', { items: [{ book_id: 4 }] })).structuredContent
  const read = async () =>
    JSON.parse((await client.readResource({ uri: `orders://${id}` })).contents[0].text)
  answers.push({ action: 'decline' }, { action: 'accept', content: { confirm: true } })
  await call('refund', { id })
  expect((await read()).open).toBe(true)
  await call('refund', { id })
  expect((await read()).open).toBe(false)
  expect(await stock()).toEqual(before)
  expect((await call('refund', { id })).isError).toBe(true)
})

test('the prompt and the template complete what is typed', async () => {
  const complete = async (ref, name, value) =>
    (await client.complete({ ref, argument: { name, value } })).completion.values
  expect(await complete({ type: 'ref/prompt', name: 'recommend' }, 'genre', 'm')).toEqual([
    'mystery',
  ])
  expect(
    await complete({ type: 'ref/resource', uri: 'orders://{id}' }, 'id', 'ord_1001'),
  ).toContain('ord_1001')
  const { messages } = await client.getPrompt({
    name: 'recommend',
    arguments: { genre: 'mystery' },
  })
  expect(messages[0].content.text).toMatch(/:\n- The Hound of the Baskervilles$/)
})
