import { z } from 'zod'

export const genre = z.enum(['adventure', 'mystery', 'science'])
export const book = z.object({ id: z.int(), title: z.string(), genre, in_stock: z.int() })
export const bookId = z.int().min(1).max(999).describe('The id that browse_books gives')
export const order = z.object({
  id: z.string(),
  items: z.array(z.object({ book_id: z.int(), copies: z.int() })),
  open: z.boolean(),
})

export interface Shop {
  books: z.output<typeof book>[]
  orders: Map<string, z.output<typeof order>>
}

/** Every new shop has it, so that a single command can read or refund an order. */
export const FIRST_ORDER = 'ord_1001'

export function openShop(): Shop {
  return {
    books: [
      { id: 1, title: 'Treasure Island', genre: 'adventure', in_stock: 4 },
      { id: 2, title: 'The Moonstone', genre: 'mystery', in_stock: 0 },
      { id: 3, title: 'On the Origin of Species', genre: 'science', in_stock: 7 },
      { id: 4, title: 'The Hound of the Baskervilles', genre: 'mystery', in_stock: 2 },
    ],
    orders: new Map([
      [FIRST_ORDER, { id: FIRST_ORDER, items: [{ book_id: 2, copies: 1 }], open: true }],
    ]),
  }
}
