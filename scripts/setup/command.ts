import { constants } from 'node:os'
import { execa } from 'execa'

export type Environment = Record<string, string | undefined>

export const isRoot = process.getuid?.() === 0

/** Runs a command on this terminal. Its failure becomes this process's exit code. */
export async function run(command: string[], env: Environment = {}): Promise<boolean> {
  const [file = '', ...args] = command
  const child = execa(file, args, { stdio: 'inherit', env, reject: false })
  // Stay until the child has shut down. A terminal has already sent it Ctrl+C.
  const interrupt = (): boolean => process.stdin.isTTY || child.kill('SIGINT')
  const terminate = (): boolean => child.kill('SIGTERM')
  process.on('SIGINT', interrupt).on('SIGTERM', terminate)
  const result = await child
  process.off('SIGINT', interrupt).off('SIGTERM', terminate)
  if (result.signal) process.exitCode = 128 + constants.signals[result.signal]
  else if (result.exitCode === undefined) throw new Error(result.shortMessage)
  else if (result.failed) process.exitCode = result.exitCode
  return !result.failed
}
