import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** A help desk that gives out ids in each of the ways that real servers do. It needs no library. */
function serve() {
  const { randomUUID } = process.getBuiltinModule('node:crypto')
  const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
  const said = (text, more) => ({ content: [{ type: 'text', text }], ...more })
  const tickets = new Map()
  const known = new Set()
  const note = (id) => (known.add(String(id)), id)
  const waiting = new Map()
  const ask = (params) =>
    new Promise((resolve) => {
      const id = randomUUID()
      waiting.set(id, resolve)
      send({ id, method: 'elicitation/create', params })
    })
  const tools = {
    open_ticket({ title }) {
      const ticket = { id: randomUUID(), title, state: 'open', created_at: new Date().toJSON() }
      tickets.set(ticket.id, ticket)
      return said(JSON.stringify(ticket))
    },
    add_comment: ({ ticket_id }) =>
      tickets.has(ticket_id)
        ? said(`Added comment ${note(10 + (process.pid % 9000))} at ${new Date().toJSON()}.`)
        : said('No such ticket.', { isError: true }),
    pin_comment: ({ comment_id }) =>
      known.has(String(comment_id)) && typeof comment_id === 'number'
        ? said(`Pinned comment ${comment_id}.`, {
            structuredContent: { pin: JSON.rawJSON(note(`9007199254740993${process.pid}`)) },
          })
        : said('No such comment.', { isError: true }),
    unpin: ({ pin }) => said('Unpinned.', { isError: !known.has(pin?.rawJSON) }),
    async close_ticket({ id }) {
      const requestedSchema = { type: 'object', properties: { sure: { type: 'boolean' } } }
      const { content } = await ask({ message: 'Close it?', requestedSchema })
      if (content?.sure) tickets.get(id).state = 'closed'
      console.error(`closing ${id}`)
      return said(`Ticket ${id} is ${tickets.get(id).state}.`)
    },
    echo(args) {
      console.error(`echo ${JSON.stringify(args)} ${process.env.DESK_TOKEN ?? ''}`)
      return said(JSON.stringify(args), { structuredContent: args })
    },
  }
  const methods = {
    initialize: () => ({
      protocolVersion: '2025-11-25',
      capabilities: { tools: {}, resources: {}, prompts: {} },
      serverInfo: { name: 'desk', version: '1' },
    }),
    'tools/list': () => ({
      tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })),
    }),
    'tools/call': ({ name, arguments: args }) => tools[name](args),
    'resources/list': () => ({ resources: [] }),
    'resources/read': ({ uri }) => ({
      contents: [{ uri, text: JSON.stringify(tickets.get(uri.split('/').at(-1))) }],
    }),
    'prompts/list': () => ({ prompts: [{ name: 'summary' }] }),
    'prompts/get': ({ arguments: args }) => ({
      messages: [
        { role: 'user', content: { type: 'text', text: `Sum up ${JSON.stringify(args)}` } },
      ],
    }),
  }
  const exact = (_, value, { source }) =>
    typeof value === 'number' && source !== String(value) ? JSON.rawJSON(source) : value
  const lines = process.getBuiltinModule('node:readline').createInterface({ input: process.stdin })
  lines.on('line', async (line) => {
    const { id, method, params, result } = JSON.parse(line, exact)
    if (!method) return waiting.get(id)(result)
    if (id === undefined) return
    try {
      send({ id, result: await methods[method](params) })
    } catch {
      send({ id, error: { code: -32601, message: 'Not found' } })
    }
  })
}

/** A project folder with that server as `server.js`. `edit` changes its code. */
export function deskProject(parent) {
  const folder = join(parent, 'desk')
  const script = join(folder, 'server.js')
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'package.json'), '{}')
  writeFileSync(script, `(${serve})()`)
  return {
    folder,
    target: { type: 'stdio', command: process.execPath, args: [script], cwd: folder },
    write(name, text) {
      writeFileSync(join(folder, name), text)
      return join(folder, name)
    },
    edit: (from, to) => writeFileSync(script, readFileSync(script, 'utf8').replace(from, to)),
  }
}
