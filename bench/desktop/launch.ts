import { ok } from 'node:assert/strict'
import { join } from 'node:path'
import { execa } from 'execa'
import { copyOfData } from '../support/data.ts'
import { interleaved, median, printTable, type Target, withSpread } from '../support/figures.ts'
import { ROOT } from '../support/processes.ts'
import { electronOn } from './app.ts'

const ROUNDS = 5

const APPS = [
  { name: 'Toolwatch, to rows on Status', entry: ROOT, selector: 'main [role=gridcell]' },
  { name: 'An empty window', entry: join(import.meta.dirname, 'empty.cjs'), selector: 'h1' },
]

export async function launch(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const { executablePath, args, env } = electronOn(copyOfData(stack, 'large'))

  async function launchMs({ entry, selector }: (typeof APPS)[number]): Promise<number> {
    const started = performance.now()
    const app = execa(
      executablePath,
      [...args, '-r', join(import.meta.dirname, 'painted.cjs'), entry],
      { env: { ...env, PAINTED_SELECTOR: selector }, timeout: 60_000 },
    )
    let took: number | undefined
    for await (const line of app) if (line === 'painted') took = performance.now() - started
    ok(took, `${entry} ended before it had painted`)
    return took
  }

  // Both V8 and Chromium fill their code caches over the first two starts.
  await interleaved(APPS, 2, launchMs)
  const times = await interleaved(APPS, ROUNDS, launchMs)
  const work = 'Launch with 100 Sources, 20,000 Tools and 1 million Calls'
  printTable(
    work,
    ['App', 'ms'],
    [...times].map(([{ name }, ms]) => [name, withSpread(ms)]),
  )
  const [ours = [], empty = []] = times.values()
  return [{ work, of: "an empty window's time", ratio: median(ours) / median(empty), atMost: 1.5 }]
}
