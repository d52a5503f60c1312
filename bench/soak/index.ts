import { deepEqual, equal, ok } from 'node:assert/strict'
import { setTimeout } from 'node:timers/promises'
import { figure, printTable, type Target } from '../support/figures.ts'
import { type ProbedToolwatch, startProbed } from '../support/probed.ts'
import { eventually } from '../support/processes.ts'
import { growthTargets, sample, SAMPLES } from './samples.ts'
import { startTraffic, type Traffic } from './traffic.ts'

const CALLS = Number(process.env.BENCH_SOAK_CALLS ?? 1_000_000)
const AT_ONCE = 64
const REASONS = 'cancelled connection_lost protocol_error timeout tool_error unknown_tool'.split(
  ' ',
)

/** Checks all the time, and now and then a restart or a server that forgets its sessions. */
async function disturb(
  { invoke }: ProbedToolwatch,
  { sources, forgetSessions }: Traffic,
  until: AbortSignal,
  turns: { made: number },
): Promise<void> {
  while (!until.aborted) {
    const turn = ++turns.made
    const source = sources[turn % sources.length] ?? ''
    if (turn % 17 === 0) forgetSessions()
    await invoke(turn % 13 === 0 ? 'sources.restart' : 'sources.check', { source })
    await setTimeout(200)
  }
}

export async function soak(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const engine = await startProbed(stack)
  // Low enough that the oldest payloads are being removed throughout.
  await engine.invoke('settings.update', { payload_limit_mib: 32 })
  const traffic = await startTraffic(stack, engine)
  const samples: Record<string, number>[] = []
  const turns = { made: 0 }
  let [made, succeeded] = [0, 0]

  while (made < CALLS) {
    const last = Math.min(CALLS, made + CALLS / SAMPLES)
    async function caller(): Promise<void> {
      while (made < last) if (await traffic.call(++made)) succeeded++
    }
    const done = new AbortController()
    await Promise.all([
      disturb(engine, traffic, done.signal, turns),
      Promise.all(Array.from({ length: AT_ONCE }, caller)).finally(() => done.abort()),
    ])
    await eventually(async () => equal((await engine.invoke('system.status', {})).running_calls, 0))
    samples.push(await sample(engine))
  }

  const names = Object.keys(samples[0] ?? {})
  printTable(
    `Soak, with ${turns.made} Checks and restarts`,
    ['Calls', ...names],
    samples.map((one, at) => [((at + 1) * CALLS) / SAMPLES, ...Object.values(one)].map(figure)),
  )
  const { total, groups } = await engine.invoke('analytics.query', { by: 'reason' })
  printTable(
    'How they ended',
    ['Reason', 'Calls'],
    groups.map(({ name, calls }) => [name, figure(calls)]),
  )
  deepEqual(
    [total.calls, total.succeeded],
    [made, succeeded],
    'A Call was not recorded as it ended',
  )
  ok(succeeded > 0.9 * made, 'Too few Calls succeeded')
  for (const reason of REASONS)
    ok(
      groups.some(({ key }) => key === reason),
      `No Call ended with ${reason}`,
    )

  return growthTargets('Soak', samples)
}
