// The supervisor of one confined command. It serves the command's proxy, reports what is refused,
// and ends with it. Its working folder is a private temporary one, and its pipes are the command's.
import { spawn } from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import { constants } from 'node:os'
import type { Refusal } from '../../shared/contract/sandbox.ts'
import { messageOf } from '../../shared/errors.ts'
import { withoutInherited } from '../engine/upstream/processes/descriptors.ts'
import { signal, treeOf } from '../engine/upstream/processes/process-tree.ts'
import type { NotStarted, Order, Report } from '../engine/upstream/sandbox/messages.ts'
import { CannotStart } from './cannot-start.ts'
import { type Confined, confine, stopProxy } from './confine.ts'

const LINUX = process.platform === 'linux'
const MOST_REFUSALS = 200
const NOT_SET_UP: NotStarted = {
  message: 'The sandbox could not be set up, so the command was not started.',
  nextStep: LINUX
    ? 'Let this user make user namespaces. Ubuntu 24.04 and most containers forbid it; docs/sandbox.md has the steps.'
    : 'Check that Toolwatch does not run in a sandbox itself.',
}

const reported = new Set<string>()
let sent: Promise<unknown> = Promise.resolve()
let sandboxPid: number | undefined

function report(message: Report): void {
  sent = new Promise((resolve) => process.send?.(message, resolve))
}

function onRefusal(refused: Refusal): void {
  // A server that unpacks an archive where it may not is refused once for each folder.
  const key = `${refused.kind} ${refused.grant ?? refused.subject}`
  if (reported.has(key) || reported.size >= MOST_REFUSALS) return
  reported.add(key)
  report({ refused })
}

/** Its id in each PID namespace, outermost first. */
function idsOf(pid: number): string[] {
  try {
    return (
      /^NSpid:\t(.*)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]?.split('\t') ?? []
    )
  } catch {
    return []
  }
}

/**
 * Bubblewrap would die of the signal and kill all inside, so only the innermost get it. Their own
 * process 1 would send it a second time.
 */
async function passOnSignal(): Promise<void> {
  if (sandboxPid === undefined) process.exit(1)
  // On macOS the command shares this group, and has had the signal.
  const tree = (LINUX ? await treeOf(sandboxPid) : []).map((pid) => ({ pid, ids: idsOf(pid) }))
  const deepest = Math.max(...tree.map(({ ids }) => ids.length))
  for (const { pid, ids } of tree) {
    if (ids.length === deepest && ids.at(-1) !== '1') signal(pid, 'SIGTERM')
  }
}

/** Gives the exit code. */
function run({ argv: [command = '', ...args], env }: Confined, cwd: string): Promise<number> {
  const child = withoutInherited(
    (rest) =>
      spawn(command, args, {
        cwd,
        env,
        stdio: ['inherit', 'inherit', 'inherit', 'pipe', ...rest.slice(1)],
        // Bubblewrap dies with this process, so it need not share its group.
        detached: LINUX,
      }),
    true,
  )
  sandboxPid = child.pid
  let stands = false
  child.stdio[3]?.on('data', () => (stands = true))
  return new Promise((resolve, reject) => {
    child.once('error', reject).once('close', (code, name) => {
      if (!stands) report({ notStarted: NOT_SET_UP })
      resolve(code ?? 128 + (name ? constants.signals[name] : 0))
    })
  })
}

async function supervise(order: Order): Promise<number> {
  try {
    const confined = await confine(order, onRefusal)
    if (confined) return await run(confined, order.cwd)
    report({ notFound: true })
  } catch (error) {
    const { message, nextStep } =
      error instanceof CannotStart
        ? error
        : { ...NOT_SET_UP, message: `${NOT_SET_UP.message} ${messageOf(error)}` }
    report({ notStarted: { message, nextStep } })
  }
  return 1
}

const own = process.cwd()
process.on('SIGTERM', () => void passOnSignal())
process.on('exit', () => {
  // An engine that is still there removes it.
  if (!process.connected) rmSync(own, { recursive: true, force: true })
})
process.once('message', (order: Order) => {
  void supervise(order).then(async (code) => {
    await Promise.allSettled([sent, stopProxy()])
    process.exit(code)
  })
})
