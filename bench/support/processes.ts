import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { type AddressInfo, connect, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'

export const ROOT = join(import.meta.dirname, '../..')

export function scratchFolder(stack: AsyncDisposableStack): string {
  return stack.adopt(mkdtempSync(join(tmpdir(), 'toolwatch-bench-')), (folder) =>
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 }),
  )
}

/** Runs a script with this Node until `stack` is disposed, and ends its children with it. */
export function startNode(
  stack: AsyncDisposableStack,
  args: string[],
  env: Record<string, string> = {},
): ChildProcess & { pid: number } {
  const home = scratchFolder(stack)
  const child = spawn(process.execPath, args, {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, ...env },
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  })
  const { pid } = child
  if (pid === undefined) throw new Error(`Could not start ${args.join(' ')}`)
  const exited = once(child, 'exit')
  child.stdout.resume()
  stack.defer(async () => {
    if (child.exitCode !== null || child.signalCode !== null) return
    process.kill(-pid, 'SIGTERM')
    if (!(await Promise.race([exited, setTimeout(5000, false, { ref: false })])))
      process.kill(-pid, 'SIGKILL')
  })
  return Object.assign(child, { pid })
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

/** Tries until `attempt` succeeds, for a minute at most. */
export async function eventually<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (let left = 600; ; left--) {
    try {
      return await attempt()
    } catch (error) {
      if (left === 0) throw error
      await setTimeout(100)
    }
  }
}

export function listening(port: number): Promise<void> {
  return eventually(async () => {
    const socket = connect(port, '127.0.0.1')
    await once(socket, 'connect')
    socket.destroy()
  })
}

/** User and system time of all the process's threads, without its children. */
export function cpuMicroseconds(pid: number): number {
  const ofThread = (thread: string): number =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8')) / 1000
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ofThread(thread), 0)
}

export function residentMib(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024
}
