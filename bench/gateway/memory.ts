/** The engine's peak memory while one Agent exceeds each budget, and how another Agent fares. */
import { readFileSync } from 'node:fs'
import { type ClientRequest, request } from 'node:http'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { MIB } from '../../src/shared/limits.ts'
import { SECOND } from '../../src/shared/time.ts'
import { figure, type Target } from '../support/figures.ts'
import { freePort, listening, startNode } from '../support/processes.ts'
import { startToolwatch } from '../support/toolwatch.ts'

const CALLS = 40
const BYTES = 16_000_000
const WATCH_MS = 8 * SECOND
const UPSTREAM = join(import.meta.dirname, 'upstream.ts')

interface Load {
  name: string
  transport: 'stdio' | 'http'
  /** The arguments of each Call, as JSON. */
  values(): string
  reads: boolean
}

const text = (): string => 'x'.repeat(BYTES)
const largeResult = (): string => `{"text":"x","bytes":${BYTES}}`

const LOADS: Load[] = [
  {
    name: 'pending',
    transport: 'stdio',
    values: () => `{"hold":true,"text":"${text()}"}`,
    reads: true,
  },
  {
    name: 'pending, made of empty objects',
    transport: 'stdio',
    values: () => `{"hold":true,"list":[${'{},'.repeat(BYTES / 3)}{}]}`,
    reads: true,
  },
  { name: 'echoed', transport: 'stdio', values: () => `{"text":"€${text()}"}`, reads: true },
  { name: 'results never read', transport: 'http', values: largeResult, reads: false },
  { name: 'results read', transport: 'http', values: largeResult, reads: true },
]

function callBody(values: string): Buffer {
  return Buffer.from(
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mcp_echo","arguments":${values}}}`,
  )
}

async function measure(load: Load): Promise<void> {
  await using stack = new AsyncDisposableStack()
  const { url, pid, invoke } = await startToolwatch(stack)
  const port = await freePort()
  const args = [UPSTREAM, load.transport === 'http' ? String(port) : 'stdio', '2025-06-18', '1']
  if (load.transport === 'http') {
    startNode(stack, args)
    await listening(port)
  }
  const target =
    load.transport === 'http'
      ? { type: 'http' as const, url: `http://127.0.0.1:${port}/mcp` }
      : { type: 'stdio' as const, command: process.execPath, args }
  await invoke('sources.add', { name: 'Up', contract: 'extended', target })
  async function headersOf(name: string): Promise<Record<string, string>> {
    const { token } = await invoke('agents.add', { name, sources: ['Up'] })
    return { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  }
  const [greedy, modest] = [await headersOf('Greedy'), await headersOf('Modest')]

  const body = callBody(load.values())
  let whole = 0
  let short = 0
  const requests: ClientRequest[] = Array.from({ length: CALLS }, () =>
    request(`${url}/mcp`, { method: 'POST', headers: greedy }, (response) => {
      response.on('error', () => {})
      if (!load.reads) return
      response.resume()
      if (Number(response.headers['content-length']) > BYTES) whole++
      else short++
    })
      .on('error', () => {})
      .end(body),
  )
  stack.defer(() => requests.forEach((one) => one.destroy()))

  const ordinary = { method: 'POST', headers: modest, body: String(callBody('{"text":"hello"}')) }
  const counts = { answered: 0, failed: 0 }
  for (const until = Date.now() + WATCH_MS; Date.now() < until; await setTimeout(50)) {
    const answer = await (await fetch(`${url}/mcp`, ordinary)).text()
    counts[answer.includes('hello') ? 'answered' : 'failed']++
  }
  const status = readFileSync(`/proc/${pid}/status`, 'utf8')
  const peak = (Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) * 1024) / MIB
  console.log(
    `${CALLS} Calls of 16 MB, ${load.name}: at most ${figure(peak)} MiB; ${whole} results and ${short} refusals or failures so far. Another Agent: ${counts.answered} Calls answered, ${counts.failed} failed.`,
  )
  if (peak >= 1024 || counts.failed > 0) throw new Error('The budget did not hold.')
}

export async function memory(): Promise<Target[]> {
  for (const load of LOADS) await measure(load)
  return []
}
