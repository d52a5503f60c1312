import { equal, ok } from 'node:assert/strict'
import { startUpstream, toolwatch } from './gateway/contestants.ts'
import { calls } from './gateway/load.ts'
import {
  figure,
  interleaved,
  median,
  printTable,
  type Target,
  withSpread,
} from './support/figures.ts'
import { peerScript } from './support/peers.ts'
import { startProbed } from './support/probed.ts'
import { scratchFolder } from './support/processes.ts'
import { runNode, type Stall, timed } from './support/timing.ts'
import { TOOLWATCH_BIN } from './support/toolwatch.ts'

const ROUNDS = 5
const STALL_LIMIT_MS = 50

/** Whole processes, from start to exit. */
export async function checkCommand(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const env = { HOME: scratchFolder(stack) }
  const targets: Target[] = []
  const rows: string[][] = []
  for (const tools of [10, 4096]) {
    const upstream = await startUpstream(stack, 'http', { tools })
    ok('url' in upstream)
    const ours = [TOOLWATCH_BIN, 'check', '--json', '--url', upstream.url]
    const listing = ['--transport', 'http', '--method', 'tools/list']
    const inspector = [peerScript('mcp-inspector'), '--cli', upstream.url, ...listing]
    async function run(args: string[]): Promise<number> {
      let printed = ''
      const ms = await timed(async () => (printed = await runNode(args, env)))
      equal((JSON.parse(printed) as { tools: unknown[] }).tools.length, tools)
      return ms
    }
    await interleaved([ours, inspector], 1, run)
    const [mine = [], theirs = []] = (await interleaved([ours, inspector], ROUNDS, run)).values()
    rows.push([figure(tools), withSpread(mine), withSpread(theirs)])
    targets.push({
      work: `toolwatch check, ${figure(tools)} Tools`,
      of: "Inspector's speed",
      ratio: median(theirs) / median(mine),
      atLeast: 2.5,
    })
  }
  printTable('Listing from the command line', ['Tools', 'Toolwatch, ms', 'Inspector, ms'], rows)
  return targets
}

/** The floor is the same load with no Check running. */
export async function checkUnderLoad(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const engine = await startProbed(stack)
  const gateway = await toolwatch(stack, await startUpstream(stack, 'http'), { engine })
  const rows: string[][] = []
  const load = (): Promise<unknown> => calls(gateway, { count: 500, atOnce: 32 })
  const works = new Map<string, () => Promise<unknown>>([['No Check', load]])
  for (const transport of ['http', 'stdio'] as const) {
    const upstream = await startUpstream(stack, transport, { tools: 4096 })
    const target =
      'url' in upstream
        ? ({ type: 'http', url: upstream.url } as const)
        : ({ type: 'stdio', ...upstream } as const)
    await engine.invoke('sources.add', { name: transport, target })
    await engine.invoke('agents.assign', { agent: 'bench', sources: [transport] })
    works.set(`A Check of 4,096 Tools, ${transport}`, async () => {
      // Saving starts the same Check as the schedule does, and does not answer with the Tools.
      const { last_check } = await engine.invoke('sources.update', {
        source: transport,
        muted: true,
      })
      equal(last_check?.ok && last_check.tool_count, 4096)
    })
  }
  async function stallOf(name: string): Promise<Stall> {
    await engine.longestStall()
    const work = { done: false }
    const flow = async (): Promise<void> => {
      while (!work.done) await load()
    }
    await Promise.all([
      flow(),
      works
        .get(name)?.()
        .finally(() => (work.done = true)),
    ])
    return engine.longestStall()
  }
  await interleaved([...works.keys()], 1, stallOf)
  const stalls = await interleaved([...works.keys()], ROUNDS, stallOf)
  await gateway.verify?.()
  const worst = (found: Stall[]): number => Math.max(...found.map(({ ms }) => ms))
  for (const [name, found] of stalls) {
    const spread = (key: keyof Stall): string => withSpread(found.map((stall) => stall[key]))
    rows.push([name, spread('ms'), figure(worst(found)), spread('cpuMs')])
  }
  printTable(
    'Longest event-loop stall, with 32 Calls at once',
    ['Meanwhile', 'Median, ms', 'Worst, ms', 'Median of CPU, ms'],
    rows,
  )
  return [
    {
      work: 'Longest stall in an unchanged Check of 4,096 Tools',
      of: `${STALL_LIMIT_MS} ms`,
      ratio: worst([...stalls.values()].slice(1).flat()) / STALL_LIMIT_MS,
      atMost: 1,
    },
  ]
}
