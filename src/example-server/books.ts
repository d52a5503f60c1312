import type { McpServer } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { refused, said } from './reply.ts'
import { book, bookId, genre, type Shop } from './shop.ts'

/** `browse_books` sorts first, so it is the Tool that the Playground opens with. */
export function addBooks(server: McpServer, shop: Shop): void {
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
      const found = shop.books.filter(
        (each) =>
          each.title.toLowerCase().includes(filter.search?.toLowerCase() ?? '') &&
          each.genre === (filter.genre ?? each.genre) &&
          (each.in_stock > 0 || !filter.in_stock_only),
      )
      return { ...said(JSON.stringify({ books: found })), structuredContent: { books: found } }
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
      const doomed = shop.books.find(({ id }) => id === book_id)
      shop.books = shop.books.filter((each) => each !== doomed)
      return doomed ? said(`Deleted ${doomed.title}.`) : refused(`No book has the id ${book_id}.`)
    },
  )
}
