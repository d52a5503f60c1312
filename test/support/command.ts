import { Readable } from 'node:stream'
import { vi } from 'vitest'
import { run } from '../../src/cli/program.ts'
import { withJson } from './cli.ts'

export const COMMAND_FILES = Object.values(
  import.meta.glob('../../src/cli/commands/*.ts', { eager: true }),
)

function capture(stream) {
  const write = vi.spyOn(stream, 'write').mockReturnValue(true)
  return () => {
    const text = write.mock.calls.map(([chunk]) => chunk).join('')
    write.mockRestore()
    return text.replace(/\n$/, '')
  }
}

/**
 * Runs command lines in this process, one at a time, against the engine that runs on `home`. That
 * costs a fraction of a new process; what depends on being one is tested through `testCli`.
 */
export function commandsOn(home) {
  async function runLine(args, { input = '' } = {}) {
    const { argv } = process
    process.argv = [...argv.slice(0, 2), ...args]
    vi.stubEnv('TOOLWATCH_HOME', home)
    const stdin = vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from([input]))
    const [stdout, stderr] = [capture(process.stdout), capture(process.stderr)]
    await run(COMMAND_FILES)
    const ended = { exitCode: process.exitCode ?? 0, stdout: stdout(), stderr: stderr() }
    stdin.mockRestore()
    vi.unstubAllEnvs()
    Object.assign(process, { argv, exitCode: undefined })
    return ended
  }
  return withJson(runLine)
}
