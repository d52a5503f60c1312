/** Loaded into an engine's process with `--import`, to answer what only that process knows. */
import { createServer } from 'node:http'
import { queryObjects } from 'node:v8'
import { watchStalls } from './timing.ts'

const longestStall = watchStalls()
const Timer = setTimeout(() => {}).constructor

export interface Heap {
  timers: number
  mib: number
}

/** Counting objects collects the garbage first, and sees unreferenced timers too. */
function heap(): Heap {
  const timers = queryObjects(Timer, { format: 'count' })
  const { heapUsed, external } = process.memoryUsage()
  return { timers, mib: (heapUsed + external) / 2 ** 20 }
}

createServer((req, res) => res.end(JSON.stringify(req.url === '/heap' ? heap() : longestStall())))
  .listen(Number(process.env.BENCH_PROBE_PORT), '127.0.0.1')
  .unref()
