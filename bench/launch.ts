// Launch to a painted Status, beside an empty Electron window, on a folder from scripts/demo-data.ts:
// node scripts/desktop.js node bench/launch.ts FOLDER
import { join } from 'node:path'
import { execa } from 'execa'
import { SANDBOX_ARGS } from '../scripts/setup/electron.ts'

const ROUNDS = 7
const [home] = process.argv.slice(2)
if (!home) throw new Error('Name a data folder.')

async function launchMs(entry: string, selector: string): Promise<number> {
  const args = [...SANDBOX_ARGS, '-r', join(import.meta.dirname, 'launch/probe.cjs'), entry]
  const env = { TOOLWATCH_HOME: home, TOOLWATCH_PORT: '0', PAINTED_SELECTOR: selector }
  const start = performance.now()
  const app = execa(process.env.ELECTRON_EXEC_PATH ?? 'electron', args, { env, timeout: 60_000 })
  let took = Number.NaN
  for await (const line of app) if (line === 'painted') took = performance.now() - start
  return took
}

const empty: number[] = []
const ours: number[] = []
for (let round = 0; round <= ROUNDS; round++) {
  empty.push(await launchMs('bench/launch/empty.cjs', 'h1'))
  ours.push(
    await launchMs(
      '.',
      'main a[href*="/sources/"]:not([href$="/new"]), main [role=row] + [role=row]',
    ),
  )
}

/** The first round fills the caches, and is left out. */
function report(name: string, times: number[]): number {
  const sorted = times
    .slice(1)
    .map(Math.round)
    .toSorted((a, b) => a - b)
  const median = sorted[ROUNDS >> 1] ?? Number.NaN
  console.log(`${name}: ${median} ms (${sorted[0]} to ${sorted.at(-1)})`)
  return median
}

console.log(`Ratio: ${(report('Toolwatch', ours) / report('Empty window', empty)).toFixed(2)}`)
