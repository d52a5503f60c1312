import { McpServer } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { VERSION } from '../shared/version.ts'
import { addBooks } from './books.ts'
import { addOrders } from './orders.ts'
import { addReading } from './reading.ts'
import { openShop } from './shop.ts'
import { addTrials } from './trials.ts'

serveStdio(() => {
  const server = new McpServer(
    { name: 'toolwatch-example', version: VERSION },
    { instructions: 'Find a book’s id with browse_books before ordering it.' },
  )
  const shop = openShop()
  addBooks(server, shop)
  addOrders(server, shop)
  addReading(server, shop)
  addTrials(server)
  return server
})
console.error('The example bookshop is open. It works offline, and a restart resets its stock.')
