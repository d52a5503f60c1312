import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { installation } from '../../src/installation/paths.ts'

const client = new Client({ name: 'test', version: '1' })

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
