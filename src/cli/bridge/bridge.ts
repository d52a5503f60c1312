import { Lines } from '../../main/engine/upstream/stdio/lines.ts'
import { dataFolder } from '../../main/server/data-folder.ts'
import { onOneLine } from '../../mcp/json.ts'
import { LIMITS } from '../../shared/limits.ts'
import { EngineLink } from './engine-link.ts'
import { Gateway } from './gateway.ts'
import { errorAnswer, idNearEdges, INVALID_REQUEST } from './message.ts'
import { Relay } from './relay.ts'

const NO_TOKEN =
  'error: The bridge needs an Agent’s token in TOOLWATCH_TOKEN. `toolwatch connect CLIENT` sets one up.'

function write(message: string): void {
  process.stdout.write(`${onOneLine(message)}\n`)
}

/** Serves the gateway on this process's stdio until its input ends. */
export function runBridge(): void {
  const { TOOLWATCH_TOKEN: token, ...env } = process.env
  if (!token?.trim() || /[^\t-~]/.test(token)) {
    process.stderr.write(`${NO_TOKEN}\n`)
    process.exitCode = 2
    return
  }
  const relay = new Relay(new Gateway(new EngineLink(dataFolder(env), env), token.trim()), write)
  const lines = new Lines({
    limit: () => LIMITS.requestBytes,
    onLine: (line) => relay.receive(line),
    onOversize: (head, tail) =>
      write(errorAnswer(idNearEdges(head, tail), INVALID_REQUEST, 'The request is over 16 MiB.')),
  })
  process.stdout.on('error', () => process.exit())
  process.stdin
    .on('data', (chunk: Buffer) => lines.push(chunk))
    .on('end', () => {
      lines.flush()
      void relay.finish().then(() => process.stdout.write('', () => process.exit()))
    })
}
