import { McpServer } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { VERSION } from '../shared/version.ts'
import { addBookshop } from './bookshop.ts'
import { addTrials } from './trials.ts'

serveStdio(() => {
  const server = new McpServer({ name: 'toolwatch-example', version: VERSION })
  addBookshop(server)
  addTrials(server)
  return server
})
console.error('The example bookshop is open. It works offline, and a restart resets its stock.')
