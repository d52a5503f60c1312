// A server that says what it was started with, and keeps a note for as long as its process lives.
import { appendFileSync } from 'node:fs'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { z } from 'zod'

const server = new McpServer(
  { name: 'probe', version: '1.0.0' },
  { instructions: 'Call where before anything else, and never purge.' },
)
let note = 'nothing'

function text(value: unknown): { content: { type: 'text'; text: string }[] } {
  return {
    content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
  }
}

server.registerTool('where', { description: 'Says how this server was started' }, async () => {
  const capabilities = server.server.getClientCapabilities()
  const { LABEL: label, WINDOW_LABEL: inherited, API_TOKEN: token = '' } = process.env
  return text({
    folder: process.cwd(),
    roots: capabilities?.roots ? (await server.server.listRoots()).roots : null,
    args: process.argv.slice(2).map((arg) => arg.replace(token, 'the token')),
    label,
    inherited,
    tokenLength: token.length,
    ours: Object.keys(process.env).filter((name) => name.startsWith('TOOLWATCH_')),
    client: server.server.getClientVersion(),
    capabilities: Object.keys(capabilities ?? {}).toSorted(),
  })
})
server.registerTool(
  'remember',
  { description: 'Keeps a note', inputSchema: { text: z.string() } },
  (input) => text(`Noted ${(note = input.text)}`),
)
server.registerTool('recall', { description: 'Gives the note' }, () => text(`The note is ${note}`))
server.registerTool('purge', { description: 'Must never run' }, () => {
  appendFileSync(process.env.PURGE_LOG ?? '', 'purged\n')
  return text('Purged')
})

await server.connect(new StdioServerTransport())
