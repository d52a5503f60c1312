import { ok } from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { connectStdio } from './gateway/stdio-client.ts'
import { interleaved, median, printTable, type Target, withSpread } from './support/figures.ts'
import { eventually, ROOT, scratchFolder, startNode } from './support/processes.ts'
import { runNode, timed } from './support/timing.ts'
import { engineAt, TOOLWATCH_BIN } from './support/toolwatch.ts'

const ROUNDS = 5
const MARK = 'LC_BENCH_WINDOWS'

const REAL_SERVERS = [
  ['mcp-server-everything'],
  ['mcp-server-filesystem', '.'],
  ['mcp-server-memory'],
  ['mcp-server-basic-vanillajs', '--stdio'],
].map(([name = '', ...args]) => [join(ROOT, 'node_modules/.bin', name), ...args])
const SERVERS = [...REAL_SERVERS, ...REAL_SERVERS]

type Variables = Record<string, string>

/** What a client does with one entry when a window opens. */
async function listTools(
  stack: AsyncDisposableStack,
  args: string[],
  env: Variables,
): Promise<void> {
  const client = await connectStdio(stack, args, env, '2025-11-25')
  const list = JSON.stringify(await client.request('tools/list', {}))
  ok(list.includes('"inputSchema"'), list)
}

/** Of every process that has the mark, which as a locale variable reaches engines and servers too. */
function proportionalMib(): number {
  const kibOf = (pid: string): number => {
    try {
      if (!readFileSync(`/proc/${pid}/environ`, 'utf8').includes(MARK)) return 0
      return Number(
        /^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0,
      )
    } catch {
      return 0
    }
  }
  return readdirSync('/proc').reduce((sum, pid) => sum + kibOf(pid), 0) / 1024
}

/** How long windows that open together wait for all their lists, and the memory of everything then. */
export async function windows(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const home = scratchFolder(stack)
  const env = { [MARK]: '1', HOME: home, TOOLWATCH_HOME: join(home, 'data'), TOOLWATCH_PORT: '0' }
  const toolwatch = (...args: string[]): Promise<string> => runNode([TOOLWATCH_BIN, ...args], env)
  const names = SERVERS.map((_, at) => `server ${at}`)
  for (const [at, args] of SERVERS.entries())
    await toolwatch(
      'connection',
      'add',
      `server ${at}`,
      '--follow-client',
      '--',
      process.execPath,
      ...args,
    )
  const { token } = JSON.parse(await toolwatch('agent', 'add', 'bench', '--json')) as {
    token: string
  }
  await toolwatch('agent', 'assign', 'bench', ...names)
  const bridges = names.map((name) => [TOOLWATCH_BIN, 'bridge', '--source', name])

  async function serve(round: AsyncDisposableStack): Promise<void> {
    startNode(round, [TOOLWATCH_BIN, 'serve'], env)
    const { invoke } = await engineAt(env.TOOLWATCH_HOME)
    await eventually(() => Promise.all(names.map((source) => invoke('sources.check', { source }))))
  }

  async function open(way: string, count: number): Promise<{ ms: number; mib: number }> {
    await using round = new AsyncDisposableStack()
    round.defer(() => toolwatch('stop').then(() => {}))
    if (way === 'A running engine') await serve(round)
    const entries = Array.from({ length: count }, () => (way === 'No gateway' ? SERVERS : bridges))
    const ms = await timed(() =>
      Promise.all(
        entries.flat().map((args) => listTools(round, args, { ...env, TOOLWATCH_TOKEN: token })),
      ),
    )
    await setTimeout(1000)
    return { ms, mib: proportionalMib() }
  }

  const targets: Target[] = []
  for (const count of [1, 3]) {
    const work = `Windows of ${SERVERS.length} real servers: ${count}`
    const ways = ['No gateway', 'A running engine', 'No engine yet']
    const found = await interleaved(ways, ROUNDS, (way) => open(way, count))
    const all = (way: string, key: 'ms' | 'mib'): number[] =>
      found.get(way)?.map((it) => it[key]) ?? []
    printTable(
      work,
      ['Through', 'ms to all lists', 'MiB (PSS)'],
      ways.map((way) => [way, withSpread(all(way, 'ms')), withSpread(all(way, 'mib'))]),
    )
    const ratio = (key: 'ms' | 'mib'): number =>
      median(all('A running engine', key)) / median(all('No gateway', key))
    if (count === 3) {
      targets.push(
        { work, of: 'the time with no gateway', ratio: ratio('ms'), atMost: 0.4 },
        { work, of: 'the memory with no gateway', ratio: ratio('mib'), atMost: 0.8 },
      )
    }
  }
  return targets
}
