import { interleaved, median, printTable, withSpread } from '../support/figures.ts'
import type { Contestant } from './contestants.ts'
import type { Measured } from './load.ts'

const ROUNDS = 5

export interface Standings {
  of(contestant: Contestant, key: keyof Measured): number
  /** The peer with the highest rate, or the lowest time. */
  best(peers: readonly Contestant[], key: keyof Measured): Contestant
}

/** One unmeasured round to warm up, then interleaved ones. Prints the table. */
export async function race(
  title: string,
  contestants: readonly Contestant[],
  run: (contestant: Contestant) => Promise<Measured>,
): Promise<Standings> {
  await interleaved(contestants, 1, run)
  const results = await interleaved(contestants, ROUNDS, run)
  for (const one of contestants) await one.verify?.()
  const values = (one: Contestant, key: keyof Measured): number[] =>
    results.get(one)?.map((result) => result[key]) ?? []
  const keys = ['perSecond', 'cpuMicroseconds', 'p50Ms'] as const
  printTable(
    title,
    ['Gateway', 'Per second', 'CPU each, µs', 'p50, ms'],
    contestants.map((one) => [one.name, ...keys.map((key) => withSpread(values(one, key)))]),
  )
  const of: Standings['of'] = (one, key) => median(values(one, key))
  return {
    of,
    best: (peers, key) =>
      peers.reduce((a, b) => ((key === 'perSecond') === of(a, key) > of(b, key) ? a : b)),
  }
}
