import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, writeSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { parseExact } from '../../../src/mcp/json.ts'
import { createProtocol } from './protocol.ts'
import type { StdioOptions } from './stdio-command.ts'

// It gives up after two minutes, so that a failed test leaves nothing behind for long.
const STUBBORN = `process.on('SIGTERM', () => {}); setTimeout(() => {}, 120_000); console.log()`

const options = parseExact(process.argv[2] ?? '{}') as StdioOptions
const banner = options.banner === undefined ? '' : `${options.banner}\n`

function send(text: string) {
  process.stdout.write(`${banner}${text}\n`)
}

function exit(code: number, stderr?: string): never {
  if (stderr !== undefined) writeSync(2, `${stderr}\n`)
  process.exit(code)
}

async function startGrandchild() {
  const child = spawn(process.execPath, ['-e', STUBBORN], { stdio: ['ignore', 'pipe', 'inherit'] })
  await once(child.stdout, 'data')
  return child.pid
}

const grandchildPid = options.stubbornGrandchild ? await startGrandchild() : undefined
if (options.startLog) {
  appendFileSync(options.startLog, `${JSON.stringify({ pid: process.pid, grandchildPid })}\n`)
}
if (options.stderr !== undefined) writeSync(2, `${options.stderr}\n`)
if (options.exitCode !== undefined) exit(options.exitCode)
process.stdout.write(banner)

const protocol = createProtocol(options, send)

async function receive(line: string) {
  const message = JSON.parse(line)
  if (message.method === 'server/discover') {
    if (options.exitOnDiscover) exit(1, 'Expected initialize first')
    if (options.ignoreDiscover) return
  }
  const exchange = { scope: '', notify: send, exit, grandchildPid }
  const reply = await protocol.answer(message, line, exchange)
  if (reply) send(reply.text)
}

createInterface({ input: process.stdin })
  .on('line', (line) => void receive(line))
  .on('close', () => setImmediate(() => process.stdout.write('', () => exit(0))))
