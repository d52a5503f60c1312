import { deepEqual, equal, ok } from 'node:assert/strict'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { modernMeta } from '../../src/mcp/meta.ts'
import { figure, printTable, type Target } from '../support/figures.ts'
import { startProbed } from '../support/probed.ts'
import { eventually, ROOT, scratchFolder, startNode } from '../support/processes.ts'
import { TOOLWATCH_BIN } from '../support/toolwatch.ts'
import { growthTargets, sample, SAMPLES } from './samples.ts'

const SESSIONS = Number(process.env.BENCH_SESSIONS ?? 1000)
const AT_ONCE = 4
const CLIENT = { name: 'bench', version: '1' }

/** Five endings, so that each meets both eras. */
const ENDINGS = ['input ends', 'input ends', 'killed', 'killed in a Call', 'killed at the start']

/** One bridge, with a server process of its own, from its start to its end. */
async function visit(env: Record<string, string>, number: number): Promise<void> {
  await using stack = new AsyncDisposableStack()
  const bridge = startNode(stack, [TOOLWATCH_BIN, 'bridge', '--source', 'Own'], env)
  const { stdin, stdout } = bridge
  ok(stdin && stdout)
  const lines = createInterface({ input: stdout })[Symbol.asyncIterator]()
  const meta = number % 2 === 0 ? modernMeta(CLIENT) : undefined
  const send = (id: number | undefined, method: string, params: object): boolean =>
    stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`)
  async function hear(text: string): Promise<void> {
    for (;;) {
      const line = String((await lines.next()).value)
      if (line.includes(text)) return
      ok(line.includes('"method"'), `Session ${number} heard ${line}`)
    }
  }

  const ending = ENDINGS[number % ENDINGS.length]
  if (!meta) {
    send(0, 'initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: CLIENT })
    send(undefined, 'notifications/initialized', {})
  }
  send(1, 'tools/call', { name: 'echo', arguments: { n: number }, _meta: meta })
  if (ending === 'killed at the start') {
    // Anywhere from the bridge's own start to that of its server.
    await new Promise((resolve) => setTimeout(resolve, (number * 7) % 400))
  } else {
    if (!meta) await hear('serverInfo')
    await hear(`:${number}}`)
  }
  if (ending === 'killed in a Call') {
    const _meta = { ...meta, progressToken: 1 }
    send(2, 'tools/call', { name: 'progress', arguments: { hold: true }, _meta })
    await hear('notifications/progress')
  }
  if (ending === 'input ends') stdin.end()
  else bridge.kill('SIGKILL')
  await once(bridge, 'exit')
}

/** Client sessions come and go, most of them killed, and nothing of them may stay. */
export async function sessions(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const engine = await startProbed(stack)
  const startLog = join(scratchFolder(stack), 'starts')
  const args = [join(ROOT, 'test/support/mcp-server/stdio.ts'), JSON.stringify({ startLog })]
  const target = { type: 'stdio', command: process.execPath, args } as const
  await engine.invoke('sources.add', { name: 'Own', target, follow_client: true })
  const { token } = await engine.invoke('agents.add', { name: 'Windows', sources: ['Own'] })
  const env = { TOOLWATCH_HOME: engine.home, TOOLWATCH_TOKEN: token }
  const started = (): number[] =>
    [...readFileSync(startLog, 'utf8').matchAll(/"pid":(\d+)/g)].map(([, pid]) => Number(pid))
  const samples: Record<string, number>[] = []
  let [made, checked] = [0, 0]

  while (made < SESSIONS) {
    const last = Math.min(SESSIONS, made + SESSIONS / SAMPLES)
    async function client(): Promise<void> {
      while (made < last) await visit(env, ++made)
    }
    await Promise.all(Array.from({ length: AT_ONCE }, client))
    await eventually(async () => {
      deepEqual((await engine.invoke('sessions.list', {})).sessions, [])
      equal((await engine.invoke('system.status', {})).running_calls, 0)
      const alive = started()
        .slice(checked)
        .filter((pid) => existsSync(`/proc/${pid}`))
      ok(alive.length <= 1, 'More than Toolwatch’s own copy is left')
    })
    checked = started().length
    // So that every sample is taken with that copy running.
    await engine.invoke('sources.check', { source: 'Own' })
    // The log is still filling towards its first checkpoint, which is no leak.
    const { 'WAL MiB': _wal, ...held } = await sample(engine)
    samples.push(held)
  }

  printTable(
    `Sessions that came and went, with ${figure(checked)} server processes`,
    ['Sessions', ...Object.keys(samples[0] ?? {})],
    samples.map((one, at) => [((at + 1) * SESSIONS) / SAMPLES, ...Object.values(one)].map(figure)),
  )
  return growthTargets('Sessions', samples)
}
