/**
 * The cheapest MCP server that every gateway accepts, so that the gateway is what gets measured.
 * `node upstream.ts PORT|stdio REVISION TOOLS`. `echo` returns its text, repeated to `bytes` if given.
 * With `hold`, it never answers.
 */
import { createServer } from 'node:http'
import { createInterface } from 'node:readline'

interface Request {
  id?: number | string
  method: string
  params?: { arguments?: { text: string; bytes?: number; hold?: boolean } }
}

const [port, revision, toolCount] = process.argv.slice(2)
const modern = revision === '2026-07-28'
const serverInfo = { name: 'bench', version: '1' }
const capabilities = { tools: {} }

const tools = JSON.stringify(
  Array.from({ length: Number(toolCount) }, (_, at) => ({
    name: at === 0 ? 'echo' : `tool_${at}`,
    description: `Tool number ${at} returns the text that it is given, so that a gateway can be measured.`,
    inputSchema: {
      type: 'object',
      properties: {
        text: { type: 'string', description: 'What to return' },
        bytes: { type: 'integer', minimum: 0 },
      },
      required: ['text'],
    },
  })),
)

function resultOf({ method, params }: Request): string | undefined {
  const start = modern ? '"resultType":"complete",' : ''
  const cache = modern ? '"ttlMs":0,"cacheScope":"private",' : ''
  if (method === 'tools/call') {
    const { text = '', bytes = text.length } = params?.arguments ?? {}
    return `{${start}"content":[{"type":"text","text":"${text.padEnd(bytes, text)}"}]}`
  }
  if (method === 'tools/list') return `{${start}${cache}"tools":${tools}}`
  if (modern)
    return method === 'server/discover'
      ? `{${start}${cache}${JSON.stringify({ supportedVersions: [revision], capabilities }).slice(1)}`
      : undefined
  if (method === 'initialize')
    return JSON.stringify({ protocolVersion: revision, capabilities, serverInfo })
  return method === 'ping' ? '{}' : undefined
}

function answer(text: string): string | undefined {
  const request = JSON.parse(text) as Request
  if (request.id === undefined || request.params?.arguments?.hold) return undefined
  const result = resultOf(request)
  const member = result
    ? `"result":${result}`
    : '"error":{"code":-32601,"message":"Method not found"}'
  return `{"jsonrpc":"2.0","id":${JSON.stringify(request.id)},${member}}`
}

if (port === 'stdio') {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const reply = answer(line)
    if (reply) process.stdout.write(`${reply}\n`)
  })
} else {
  const server = createServer({ keepAliveTimeout: 600_000 }, (req, res) => {
    if (req.method !== 'POST') return void res.writeHead(405).end()
    const chunks: Buffer[] = []
    req.on('data', (chunk: Buffer) => chunks.push(chunk))
    req.on('end', () => {
      const reply = answer(Buffer.concat(chunks).toString())
      res.statusCode = reply ? 200 : 202
      if (reply) res.setHeader('content-type', 'application/json')
      res.end(reply)
    })
  })
  server.listen(Number(port), '127.0.0.1')
}
