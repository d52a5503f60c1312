import { MIB } from '../../src/shared/limits.ts'
import { figure, printTable, type Target } from '../support/figures.ts'
import { residentMib } from '../support/processes.ts'
import { baselines, type Contestant, peers, startUpstream, toolwatch } from './contestants.ts'
import { calls, type Load, lists, type Measured } from './load.ts'
import { race, type Standings } from './race.ts'

export const BUSY: Load = { count: 4000, atOnce: 32 }
const NOUNS = { perSecond: 'rate', cpuMicroseconds: 'CPU', p50Ms: 'time' }

export function against(
  standings: Standings,
  ours: Contestant,
  others: Contestant[],
  key: keyof Measured,
): Pick<Target, 'of' | 'ratio'> {
  const best = standings.best(others, key)
  return {
    of: `${best.name}'s ${NOUNS[key]}`,
    ratio: standings.of(ours, key) / standings.of(best, key),
  }
}

/** The soak shows that it stays flat over ten times the Calls. */
function memory(ours: Contestant, others: Contestant[]): Target {
  const all = [ours, ...others].map(({ name, pid, calls: made }) => ({
    name,
    made,
    mib: residentMib(pid),
  }))
  printTable(
    'Memory after load',
    ['Gateway', 'Calls', 'Resident MiB'],
    all.map(({ name, made, mib }) => [name, figure(made), figure(mib)]),
  )
  const least = all.slice(1).reduce((a, b) => (a.mib < b.mib ? a : b))
  return {
    work: 'Memory after load',
    of: `${least.name}'s`,
    ratio: residentMib(ours.pid) / least.mib,
    atMost: 0.5,
  }
}

export async function overHttp(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const upstream = await startUpstream(stack, 'http')
  const ours = await toolwatch(stack, upstream)
  const asItself = await toolwatch(stack, upstream, { name: 'Source endpoint', asItself: true })
  const others = await peers(stack, upstream)
  const { alone, floor } = await baselines(stack, upstream)
  const all = [ours, asItself, ...others, floor, alone]
  const targets: Target[] = []

  for (const progressToken of [false, true]) {
    const work = `HTTP upstream, 32 at once${progressToken ? ', with a progress token' : ''}`
    const busy = await race(work, all, (one) => calls(one, { ...BUSY, progressToken }))
    for (const one of [ours, asItself]) {
      const at = `${one.name}: ${work}`
      targets.push(
        { work: at, ...against(busy, one, others, 'perSecond'), atLeast: 4 },
        { work: at, ...against(busy, one, others, 'cpuMicroseconds'), atMost: 1 / 4 },
      )
    }
  }

  const work = 'HTTP upstream, one at a time'
  const single = await race(work, all, (one) => calls(one, { count: 1000 }))
  const added = (one: Contestant): number => single.of(one, 'p50Ms') - single.of(alone, 'p50Ms')
  const quickest = single.best(others, 'p50Ms')
  targets.push(
    { work, of: `${quickest.name}'s added p50`, ratio: added(ours) / added(quickest), atMost: 1 },
    { work, of: "the floor's added p50", ratio: added(ours) / added(floor), atMost: 1.3 },
  )

  const large = await race('1 MiB result', all, (one) => calls(one, { count: 30, bytes: MIB }))
  targets.push({ work: '1 MiB result', ...against(large, ours, others, 'p50Ms'), atMost: 1 / 2.5 })
  return [...targets, memory(ours, others)]
}

export async function overStdio(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const upstream = await startUpstream(stack, 'stdio')
  const ours = await toolwatch(stack, upstream)
  const others = await peers(stack, upstream)
  const work = 'stdio upstream, 32 at once'
  const busy = await race(work, [ours, ...others], (one) => calls(one, BUSY))
  return [{ work, ...against(busy, ours, others, 'perSecond'), atLeast: 2.5 }]
}

export async function listing(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const upstream = await startUpstream(stack, 'http', { tools: 4096 })
  const ours = await toolwatch(stack, upstream)
  const others = await peers(stack, upstream)
  const work = 'Listing 4,096 Tools'
  const listed = await race(work, [ours, ...others], (one) => lists(one, 10, 4096))
  return [
    { work, ...against(listed, ours, others, 'p50Ms'), atMost: 1 },
    { work, ...against(listed, ours, others, 'cpuMicroseconds'), atMost: 1 / 3 },
  ]
}
