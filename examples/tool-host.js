// toolwatch host add orders
// TOOLWATCH_HOST_TOKEN=<the token> node examples/tool-host.js
import { createToolHost } from 'toolwatch/sdk'
import { z } from 'zod'

const orders = new Map([['A-1', { id: 'A-1', status: 'shipped', total: 42.5 }]])

const host = createToolHost({
  url: process.env.TOOLWATCH_URL ?? 'http://127.0.0.1:7337',
  token: process.env.TOOLWATCH_HOST_TOKEN,
})

host.tool(
  'lookupOrder',
  {
    description: 'Find an order by its id',
    input: z.object({ id: z.string().describe('Such as A-1') }),
    annotations: { readOnlyHint: true },
  },
  ({ id }) => {
    if (!orders.has(id)) throw new Error(`There is no order ${id}.`)
    return orders.get(id)
  },
)

await host.start()
console.log(`Published. Try: toolwatch call sdk_lookup_order --args '{"id":"A-1"}'`)
process.once('SIGINT', () => void host.stop())
