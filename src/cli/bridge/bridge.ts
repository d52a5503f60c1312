import { homedir } from 'node:os'
import { Lines } from '../../main/engine/upstream/stdio/lines.ts'
import { dataFolder } from '../../main/server/data-folder.ts'
import { LIMITS } from '../../shared/limits.ts'
import { ClientOutput } from './client-output.ts'
import { Relay } from './relay.ts'

const NO_TOKEN =
  'error: The bridge needs an Agent’s token in TOOLWATCH_TOKEN. `toolwatch connect CLIENT` sets one up.'

/**
 * These are in a client's entry for the bridge's own sake. `TOOLWATCH_INPUT_*` are not: they hold
 * what the client asked its user, for the Connection's references.
 */
const OWN_VARIABLE = /^(?:TOOLWATCH_(?!INPUT_)|ELECTRON_RUN_AS_NODE$)/i

function workingFolder(): string {
  try {
    return process.cwd()
  } catch {
    // It has been deleted.
    return homedir()
  }
}

/** Serves the gateway, or one Source, on this process's stdio until its input ends. */
export function runBridge(source: string | undefined, args: readonly string[]): void {
  const env = { ...process.env }
  const token = env.TOOLWATCH_TOKEN?.trim()
  if (!token || /[^\t -~]/.test(token)) {
    process.stderr.write(`${NO_TOKEN}\n`)
    process.exitCode = 2
    return
  }
  const given = Object.entries(env).filter(([name]) => !OWN_VARIABLE.test(name))
  const launch = { folder: workingFolder(), env: Object.fromEntries(given), args }
  const output = new ClientOutput(process.stdout)
  const relay = new Relay({ home: dataFolder(env), token, source, launch, env }, output)
  const lines = new Lines({
    limit: () => LIMITS.requestBytes,
    onLine: (line) => relay.receive(line),
    onOversize: (head, tail) => relay.receiveOversize(head, tail),
  })
  process.stdout.on('error', () => process.exit())
  process.stdin
    .on('data', (chunk: Buffer) => {
      lines.push(chunk)
      relay.flush()
    })
    .on('end', () => {
      lines.flush()
      void relay.finish().then(() => output.end(() => process.exit()))
    })
}
