// A command that behaves differently for each client and folder. Its first argument is a JSON file
// of `WindowServerSettings`, which it reads again for each request.
import { once } from 'node:events'
import { appendFileSync, readFileSync, writeSync } from 'node:fs'
import { createServer } from 'node:net'
import { createInterface } from 'node:readline'

export interface WindowServerSettings {
  /** Listed beside `here`, whose description names the folder, and `ask`, which needs elicitation. */
  tools?: string[]
  version?: string
  /** Listens on this loopback port, and exits if it is taken. */
  port?: number
  /** Exits unless it has a second argument. */
  needsArgument?: boolean
  /** The process with this id answers no `tools/list`. */
  stuck?: number
  /** Declares prompts and resources, and lists these prompts, one a page. */
  prompts?: (string | object)[] | 'unknown' | 'broken'
  /** Listed too, to a client with elicitation. */
  askingPrompt?: string
  templates?: object[]
  /** Here and in prompts, `$FOLDER` and `$PID` are filled in. */
  instructions?: string
}

const [, , file = '', ...args] = process.argv
const settings = (): WindowServerSettings => JSON.parse(readFileSync(file, 'utf8'))
const send = (message: object) =>
  console.log(
    JSON.stringify({ jsonrpc: '2.0', ...message })
      .replaceAll('$FOLDER', () => JSON.stringify(process.cwd()).slice(1, -1))
      .replaceAll('$PID', String(process.pid)),
  )
const tool = (name: string, description = name) => ({
  name,
  description,
  inputSchema: { type: 'object' },
})
const UNKNOWN = { error: { code: -32601, message: 'Method not found' } }

const { pid, env } = process
appendFileSync(`${file}.starts`, `${pid}\n`)
writeSync(2, `Started with ${[...args, env.API_TOKEN, env.SESSION].join(' ')}\n`)
if (settings().needsArgument && args.length === 0) process.exit(2)
if (settings().port) await once(createServer().listen(settings().port, '127.0.0.1'), 'listening')

let told: { elicitation?: object } = {}

function answer(method: string, params): object | undefined {
  const { tools = [], version = '1', stuck, prompts, instructions } = settings()
  const { askingPrompt, templates = [{ name: 'note', uriTemplate: 'note://{id}' }] } = settings()
  if (method === 'initialize') {
    told = params.capabilities
    const capabilities = {
      tools: {},
      ...(prompts && { prompts: {}, resources: {}, completions: {} }),
    }
    const serverInfo = { name: 'windows', version }
    return { result: { protocolVersion: '2025-11-25', capabilities, serverInfo, instructions } }
  }
  if (method === 'tools/list') {
    const own = [tool('here', `In ${process.cwd()}`), ...(told.elicitation ? [tool('ask')] : [])]
    return stuck === pid
      ? undefined
      : { result: { tools: [...own, ...tools.map((it) => tool(it))] } }
  }
  if (method === 'tools/call') {
    if (params.name === 'exit') process.exit(1)
    if (params.name === 'announce') send({ method: 'notifications/tools/list_changed' })
    return { result: { content: [], pid, told, cwd: process.cwd(), args, env } }
  }
  if (prompts === 'broken') return { error: { code: -32603, message: 'No prompts today' } }
  if (!Array.isArray(prompts)) return UNKNOWN
  if (method === 'resources/templates/list') return { result: { resourceTemplates: templates } }
  if (method === 'resources/list')
    return { result: { resources: [{ name: 'index', uri: 'note://index' }] } }
  if (method === 'resources/read') return { result: { contents: [{ uri: params.uri, text: '' }] } }
  if (method === 'prompts/get') return { result: { messages: [] } }
  if (method !== 'prompts/list') return UNKNOWN
  const all = [...prompts, ...(askingPrompt && told.elicitation ? [askingPrompt] : [])]
  const at = Number(params?.cursor ?? 0)
  const nextCursor = at + 1 < all.length ? String(at + 1) : undefined
  const page = all.slice(at, at + 1).map((it) => (typeof it === 'string' ? { name: it } : it))
  return { result: { prompts: page, nextCursor } }
}

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const { id, method, params } = JSON.parse(line)
    const reply = id === undefined ? undefined : answer(method, params)
    if (reply) send({ id, ...reply })
  })
  .on('close', () => process.exit(0))
