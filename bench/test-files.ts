import { equal } from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { installation } from '../src/installation/paths.ts'
import {
  figure,
  interleaved,
  median,
  printTable,
  type Target,
  withSpread,
} from './support/figures.ts'
import { scratchFolder } from './support/processes.ts'
import { runNode, timed } from './support/timing.ts'
import { TOOLWATCH_BIN } from './support/toolwatch.ts'

const ROUNDS = 9
/** Tests, and the Calls in each. */
const SIZES = [
  [1, 4],
  [5, 4],
  [1, 100],
  [1, 1000],
] as const

/** Each script has `connect`, which starts the server and gives `call` and `close`. */
const CLIENTS = {
  sdk: `
import { Client } from '${import.meta.resolve('@modelcontextprotocol/sdk/client/index.js')}'
import { StdioClientTransport } from '${import.meta.resolve('@modelcontextprotocol/sdk/client/stdio.js')}'
async function connect() {
  const client = new Client({ name: 'bare', version: '1' })
  await client.connect(new StdioClientTransport({ command: 'node', args: [SERVER], stderr: 'ignore' }))
  return { call: (params) => client.callTool(params), close: () => client.close() }
}`,
  modern: `
import { Client } from '${import.meta.resolve('@modelcontextprotocol/client')}'
import { StdioClientTransport } from '${import.meta.resolve('@modelcontextprotocol/client/stdio')}'
async function connect() {
  const client = new Client({ name: 'bare', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } })
  await client.connect(new StdioClientTransport({ command: 'node', args: [SERVER], stderr: 'ignore' }))
  return { call: (params) => client.callTool(params), close: () => client.close() }
}`,
  pipes: `
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
async function connect() {
  const child = spawn('node', [SERVER], { stdio: ['pipe', 'pipe', 'ignore'] })
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const send = (message) => child.stdin.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n')
  let id = 0
  async function request(method, params) {
    send({ id: ++id, method, params })
    return JSON.parse((await lines.next()).value).result
  }
  const clientInfo = { name: 'bare', version: '1' }
  await request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo })
  send({ method: 'notifications/initialized' })
  return { call: (params) => request('tools/call', params), close: () => once(child.stdin.end() && child, 'exit') }
}`,
}

function script(client: string, tests: number, calls: number): string {
  return `const SERVER = ${JSON.stringify(installation().exampleServer)}
${client}
let passed = 0
for (let test = 0; test < ${tests}; test++) {
  const { call, close } = await connect()
  for (let step = 0; step < ${calls}; step++) {
    const result = await call({ name: 'browse_books', arguments: { genre: 'science' } })
    if (result.structuredContent.books[0].in_stock !== 7) process.exit(1)
  }
  await close()
  passed++
}
console.log(JSON.stringify({ passed }))`
}

function testFile(tests: number, calls: number): string {
  const step = `      - call: browse_books
        args: { genre: science }
        expect: { result: { structuredContent: { books: [{ in_stock: 7 }] } } }\n`
  const server = JSON.stringify({ command: 'node', args: [installation().exampleServer] })
  return `server: ${server}\ntests:\n${`  - name: browse\n    steps:\n${step.repeat(calls)}`.repeat(tests)}`
}

/**
 * Whole processes, against a script on each version of the official client, and one that writes to
 * the pipes itself. Only Toolwatch and version 2 speak MCP 2026-07-28, which costs the server more.
 * Version 2 also starts a second process to probe the revision, so version 1 is the harder bar.
 */
export async function testCommand(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const env = { HOME: scratchFolder(stack) }
  const written = (name: string, text: string): string => {
    writeFileSync(join(env.HOME, name), text)
    return name
  }
  const targets: Target[] = []
  const rows: string[][] = []
  for (const [tests, calls] of SIZES) {
    const contestants = [
      [TOOLWATCH_BIN, 'test', '--json', written('tests.yaml', testFile(tests, calls))],
      [written('sdk.mjs', script(CLIENTS.sdk, tests, calls))],
      [written('modern.mjs', script(CLIENTS.modern, tests, calls))],
      [written('pipes.mjs', script(CLIENTS.pipes, tests, calls))],
    ]
    const run = (args: string[]): Promise<number> =>
      timed(async () =>
        equal((JSON.parse(await runNode(args, env)) as { passed: number }).passed, tests),
      )
    await interleaved(contestants, 1, run)
    const times = [...(await interleaved(contestants, ROUNDS, run)).values()]
    const [ours = [], older = [], newer = []] = times
    const work = `${figure(tests)} × ${figure(calls)} Calls`
    rows.push([work, ...times.map(withSpread)])
    for (const [revision, bare] of [
      ['2025-11-25', older],
      ['2026-07-28', newer],
    ] as const) {
      targets.push({
        work: `toolwatch test, ${work}`,
        of: `a bare script's time in MCP ${revision}`,
        ratio: median(ours) / median(bare),
        atMost: 1.2,
      })
    }
  }
  const header = [
    'Tests × Calls',
    'Toolwatch, ms',
    'Official client 1, ms',
    'Official client 2, ms',
    'No library, ms',
  ]
  printTable('Running a test file against the example server', header, rows)
  return targets
}
