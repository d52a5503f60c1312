import {
  figure,
  interleaved,
  median,
  printTable,
  type Target,
  withSpread,
} from '../support/figures.ts'
import { timed } from '../support/timing.ts'

/** By name. Each gives its cost, and throws on a wrong answer. */
export type Works = Record<string, () => Promise<number>>

/** Works whose cost is the milliseconds that they take. */
export function timing(works: Record<string, () => unknown>): Works {
  return Object.fromEntries(Object.entries(works).map(([name, work]) => [name, () => timed(work)]))
}

interface Options {
  rounds?: number
  unit?: string
}

/**
 * Runs the same works at the usual size and at ten times that, in turn. Nothing is warmed up: the
 * first time is shown apart, since that is the one that has no cache to help it.
 */
export async function compare(
  title: string,
  sizes: readonly Works[],
  { rounds = 4, unit = 'ms' }: Options = {},
): Promise<Target> {
  const rows: string[][] = []
  let worst = { name: '', ratio: 0 }
  for (const name of Object.keys(sizes[0] ?? {})) {
    const costs = await interleaved(sizes, rounds, async (works) => (await works[name]?.()) ?? NaN)
    const [usual = [], large = []] = [...costs.values()].map((all) => all.slice(rounds > 2 ? 1 : 0))
    const ratio = median(large) / median(usual)
    const first = [...costs.values()][1]?.[0] ?? NaN
    rows.push([name, withSpread(usual), withSpread(large), figure(ratio), figure(first)])
    if (ratio > worst.ratio) worst = { name, ratio }
  }
  printTable(`${title}, in ${unit}`, ['Work', 'Usual', '10×', 'Ratio', '10×, first time'], rows)
  return {
    work: `${title} at 10×, the worst: ${worst.name}`,
    of: 'its usual cost',
    ratio: worst.ratio,
    atMost: 10,
  }
}
