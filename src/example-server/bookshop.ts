import type { McpServer } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { counted } from '../shared/text.ts'
import { refused, said } from './reply.ts'

const genre = z.enum(['adventure', 'mystery', 'science'])
const book = z.object({ id: z.int(), title: z.string(), genre, in_stock: z.int() })
type Book = z.output<typeof book>

const bookId = z.int().min(1).max(999).describe('The id that browse_books gives')

const STOCK: readonly Book[] = [
  { id: 1, title: 'Treasure Island', genre: 'adventure', in_stock: 4 },
  { id: 2, title: 'The Moonstone', genre: 'mystery', in_stock: 0 },
  { id: 3, title: 'On the Origin of Species', genre: 'science', in_stock: 7 },
  { id: 4, title: 'The Hound of the Baskervilles', genre: 'mystery', in_stock: 2 },
]

const order = z.object({
  items: z
    .array(z.object({ book_id: bookId, copies: z.int().min(1).max(99).default(1) }))
    .min(1)
    .describe('What to order'),
  delivery: z
    .discriminatedUnion('method', [
      z.object({ method: z.literal('collect') }),
      z.object({ method: z.literal('post'), address: z.string().min(1) }),
    ])
    .optional()
    .describe('How the order reaches you; collected when left out'),
})

/** `browse_books` sorts first, so it is the Tool that the Playground opens with. */
export function addBookshop(server: McpServer): void {
  let books = STOCK

  server.registerTool(
    'browse_books',
    {
      description: 'List the books of a small in-memory shop. Every argument is optional.',
      inputSchema: z.object({
        search: z.string().optional().describe('Part of a title'),
        genre: genre.optional().describe('Only books of this genre'),
        in_stock_only: z.boolean().default(false).describe('Leave out what is sold out'),
      }),
      outputSchema: z.object({ books: z.array(book) }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    (filter) => {
      const found = books.filter(
        (each) =>
          each.title.toLowerCase().includes(filter.search?.toLowerCase() ?? '') &&
          each.genre === (filter.genre ?? each.genre) &&
          (each.in_stock > 0 || !filter.in_stock_only),
      )
      return { ...said(JSON.stringify({ books: found })), structuredContent: { books: found } }
    },
  )

  server.registerTool(
    'create_order',
    {
      description: 'Create an order. It fails if too few copies are in stock.',
      inputSchema: order,
    },
    ({ items, delivery }) => {
      const left = structuredClone(books)
      for (const { book_id, copies } of items) {
        const wanted = left.find(({ id }) => id === book_id)
        if (!wanted) return refused(`No book has the id ${book_id}.`)
        if (wanted.in_stock < copies) {
          return refused(`${wanted.title} has ${wanted.in_stock} in stock. Nothing was ordered.`)
        }
        wanted.in_stock -= copies
      }
      books = left
      const total = items.reduce((sum, { copies }) => sum + copies, 0)
      const how = delivery?.method === 'post' ? `to post to ${delivery.address}` : 'to collect'
      return said(`Ordered ${counted(total, 'book')}, ${how}.`)
    },
  )

  server.registerTool(
    'delete_book',
    {
      description: 'Delete a book from the shop. Restarting the server brings it back.',
      inputSchema: z.object({ book_id: bookId }),
      annotations: { destructiveHint: true, openWorldHint: false },
    },
    ({ book_id }) => {
      const doomed = books.find(({ id }) => id === book_id)
      books = books.filter((each) => each !== doomed)
      return doomed ? said(`Deleted ${doomed.title}.`) : refused(`No book has the id ${book_id}.`)
    },
  )
}
