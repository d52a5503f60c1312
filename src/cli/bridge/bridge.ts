import { Lines } from '../../main/engine/upstream/stdio/lines.ts'
import { dataFolder } from '../../main/server/data-folder.ts'
import { ERROR_CODE } from '../../mcp/errors.ts'
import { errorMessage, idAtEdges, NO_ID } from '../../mcp/messages.ts'
import { LIMITS, MIB } from '../../shared/limits.ts'
import { ClientOutput } from './client-output.ts'
import { EngineLink } from './engine-link.ts'
import { GatewayClient } from './gateway-client.ts'
import { Relay } from './relay.ts'

const NO_TOKEN =
  'error: The bridge needs an Agent’s token in TOOLWATCH_TOKEN. `toolwatch connect CLIENT` sets one up.'

const TOO_LARGE = {
  code: ERROR_CODE.invalidRequest,
  message: `The request is over ${LIMITS.requestBytes / MIB} MiB.`,
}

/** Serves the gateway on this process's stdio until its input ends. */
export function runBridge(): void {
  const { TOOLWATCH_TOKEN: token, ...env } = process.env
  if (!token?.trim() || /[^\t-~]/.test(token)) {
    process.stderr.write(`${NO_TOKEN}\n`)
    process.exitCode = 2
    return
  }
  const output = new ClientOutput(process.stdout)
  const gateway = new GatewayClient(new EngineLink(dataFolder(env), env), token.trim(), output)
  const relay = new Relay(gateway, output.write)
  const lines = new Lines({
    limit: () => LIMITS.requestBytes,
    onLine: (line) => relay.receive(line),
    onOversize: (head, tail) =>
      output.write(errorMessage(idAtEdges(head, tail, 'request') ?? NO_ID, TOO_LARGE)),
  })
  process.stdout.on('error', () => process.exit())
  process.stdin
    .on('data', (chunk: Buffer) => lines.push(chunk))
    .on('end', () => {
      lines.flush()
      void relay.finish().then(() => process.stdout.write('', () => process.exit()))
    })
}
