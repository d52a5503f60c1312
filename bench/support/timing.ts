import { type ExecFileOptions, execFile } from 'node:child_process'
import { promisify } from 'node:util'

export async function timed(work: () => unknown): Promise<number> {
  const started = performance.now()
  await work()
  return performance.now() - started
}

/** Runs a script with this Node to its end, and gives what it printed. It must exit with 0. */
export async function runNode(args: string[], env: ExecFileOptions['env']): Promise<string> {
  const options = { env: { PATH: process.env.PATH, ...env }, cwd: env?.HOME, maxBuffer: Infinity }
  return (await promisify(execFile)(process.execPath, args, options)).stdout
}

export interface Stall {
  ms: number
  /** The most CPU time between two turns. A busy machine stretches `ms`, and hardly this. */
  cpuMs: number
}

/** Watches this thread's event loop. Each call of the result gives the longest stall since the last. */
export function watchStalls(): (() => Stall) & Disposable {
  const read = (): Stall => {
    const { user, system } = process.threadCpuUsage()
    return { ms: performance.now(), cpuMs: (user + system) / 1000 }
  }
  let [last, longest] = [read(), { ms: 0, cpuMs: 0 }]
  function turn(): void {
    const now = read()
    longest.ms = Math.max(longest.ms, now.ms - last.ms)
    longest.cpuMs = Math.max(longest.cpuMs, now.cpuMs - last.cpuMs)
    last = now
  }
  const timer = setInterval(turn, 1).unref()
  function take(): Stall {
    turn()
    const found = longest
    longest = { ms: 0, cpuMs: 0 }
    return found
  }
  return Object.assign(take, { [Symbol.dispose]: () => clearInterval(timer) })
}
