import {
  acceptedContent,
  inputRequired,
  inputResponse,
  type McpServer,
} from '@modelcontextprotocol/server'
import { z } from 'zod'
import { counted } from '../shared/text.ts'
import { refused, said } from './reply.ts'
import { bookId, FIRST_ORDER, order, type Shop } from './shop.ts'

const newOrder = z.object({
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

const confirmation = z.object({
  confirm: z.boolean().meta({ title: 'Refund it' }),
  reason: z.enum(['damaged', 'late', 'unwanted']).meta({ title: 'Reason' }).optional(),
})

function booksIn(items: { copies: number }[]): string {
  return counted(
    items.reduce((sum, { copies }) => sum + copies, 0),
    'book',
  )
}

/** The id that `create_order` gives is what `refund` takes, and `refund` asks before it acts. */
export function addOrders(server: McpServer, shop: Shop): void {
  server.registerTool(
    'create_order',
    {
      description: 'Create an order. It fails if too few copies are in stock.',
      inputSchema: newOrder,
      outputSchema: order,
    },
    ({ items, delivery }) => {
      const left = structuredClone(shop.books)
      for (const { book_id, copies } of items) {
        const wanted = left.find(({ id }) => id === book_id)
        if (!wanted) return refused(`No book has the id ${book_id}.`)
        if (wanted.in_stock < copies) {
          return refused(`${wanted.title} has ${wanted.in_stock} in stock. Nothing was ordered.`)
        }
        wanted.in_stock -= copies
      }
      shop.books = left
      const made = { id: `ord_${crypto.randomUUID().slice(0, 8)}`, items, open: true }
      shop.orders.set(made.id, made)
      const how = delivery?.method === 'post' ? `to post to ${delivery.address}` : 'to collect'
      const text = `Ordered ${booksIn(items)}, ${how}. The order's id is ${made.id}.`
      return { ...said(text), structuredContent: made }
    },
  )

  server.registerTool(
    'refund',
    {
      description: 'Refund an order and put its books back. It asks you first.',
      inputSchema: z.object({
        id: z.string().describe(`The id that create_order gives, or ${FIRST_ORDER}`),
      }),
      outputSchema: order,
      annotations: { destructiveHint: false, openWorldHint: false },
    },
    ({ id }, { mcpReq: { inputResponses } }) => {
      const found = shop.orders.get(id)
      if (!found) return refused(`No order has the id ${id}.`)
      if (!found.open) return refused(`Order ${id} has been refunded already.`)
      if (inputResponse(inputResponses, 'refund').kind === 'missing') {
        const message = `Refund order ${id}, of ${booksIn(found.items)}?`
        const refund = inputRequired.elicit({ message, requestedSchema: confirmation })
        return inputRequired({ inputRequests: { refund } })
      }
      if (!acceptedContent(inputResponses, 'refund', confirmation)?.confirm) {
        return { ...said(`Order ${id} stays open.`), structuredContent: found }
      }
      found.open = false
      for (const { book_id, copies } of found.items) {
        const returned = shop.books.find((each) => each.id === book_id)
        if (returned) returned.in_stock += copies
      }
      return { ...said(`Refunded order ${id}.`), structuredContent: found }
    },
  )
}
