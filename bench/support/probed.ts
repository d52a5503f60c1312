import { join } from 'node:path'
import type { Heap } from './probe.ts'
import { freePort, scratchFolder, startNode } from './processes.ts'
import type { Stall } from './timing.ts'
import { BENCH_KEYS, engineAt, type RunningToolwatch, TOOLWATCH_BIN } from './toolwatch.ts'

export interface ProbedToolwatch extends RunningToolwatch {
  /** Since this was last asked. */
  longestStall: () => Promise<Stall>
  heap: () => Promise<Heap>
}

/** The built `toolwatch serve`, with the probe inside it. */
export async function startProbed(
  stack: AsyncDisposableStack,
  home: string = scratchFolder(stack),
): Promise<ProbedToolwatch> {
  const port = await freePort()
  const probe = ['--import', join(import.meta.dirname, 'probe.ts')]
  startNode(stack, [...probe, TOOLWATCH_BIN, 'serve', '--port', '0'], {
    TOOLWATCH_HOME: home,
    BENCH_PROBE_PORT: String(port),
    ...BENCH_KEYS,
  })
  const ask = async <Answer>(path: string): Promise<Answer> =>
    (await fetch(`http://127.0.0.1:${port}${path}`)).json() as Promise<Answer>
  return { ...(await engineAt(home)), longestStall: () => ask('/stall'), heap: () => ask('/heap') }
}
