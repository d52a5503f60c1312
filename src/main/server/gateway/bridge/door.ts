import { type IncomingMessage, STATUS_CODES } from 'node:http'
import type { Duplex } from 'node:stream'
import { JSON_TYPE } from '../../../../mcp/headers.ts'
import { errorMessage, NO_ID } from '../../../../mcp/messages.ts'
import type { EngineServices } from '../../../engine/wiring.ts'
import { isGatewayPath, sourceIn } from '../address.ts'
import type { Gateway, Remote } from '../index.ts'
import { Footprint, REQUEST_OVERHEAD_BYTES } from '../transport/footprint.ts'
import { type HttpRefusal, REFUSAL } from '../transport/refusals.ts'
import { BridgeConnection } from './connection.ts'
import { BRIDGE_PROTOCOL } from './wire.ts'

interface BridgesDeps {
  gateway: Gateway
  services: () => Pick<EngineServices, 'agents' | 'calls' | 'clock' | 'log'>
  /** Whether a hello with this key is from a bridge that can read the data folder. */
  isProof: (given: unknown, key: string) => boolean
  onCount: (count: number) => void
}

function responseHead(status: number, headers: Record<string, string | number>): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`)
  return `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join('')}\r\n`
}

function refuseUpgrade(socket: Duplex, reason: HttpRefusal): void {
  const body = errorMessage(NO_ID, reason)
  const head = responseHead(reason.status, {
    ...reason.headers,
    connection: 'close',
    'content-type': JSON_TYPE,
    'content-length': Buffer.byteLength(body),
  })
  socket.end(head + body, () => socket.destroy())
}

export function asksForBridge({ headers, method, url }: IncomingMessage): boolean {
  return headers.upgrade === BRIDGE_PROTOCOL && method === 'GET' && isGatewayPath(url)
}

/** The connections of the bridges. The port has already checked `Host` and `Origin`. */
export class Bridges {
  readonly #deps: BridgesDeps
  readonly #open = new Set<BridgeConnection>()

  constructor(deps: BridgesDeps) {
    this.#deps = deps
  }

  accept(request: IncomingMessage, socket: Duplex, head: Buffer, remote?: Remote): void {
    // Every error is followed by `close`.
    socket.on('error', () => {})
    try {
      const refusal = this.#connect(request, socket, head, remote)
      if (refusal) refuseUpgrade(socket, refusal)
    } catch (error) {
      this.#deps.services().log.error({ err: error }, 'The gateway could not take a bridge')
      refuseUpgrade(socket, REFUSAL.failure)
    }
  }

  /** Tells each bridge what was not taken, so that it can go to the next engine. */
  async close(): Promise<void> {
    await Promise.all(this.#open.values().map((connection) => connection.close()))
  }

  #connect(
    request: IncomingMessage,
    socket: Duplex,
    head: Buffer,
    remote: Remote | undefined,
  ): HttpRefusal | undefined {
    const { gateway, services, onCount } = this.#deps
    // Whatever it can prove, a bridge on the team port chooses no folder, variable or argument.
    const isProof = remote ? () => false : this.#deps.isProof
    const { agents, calls, clock, log } = services()
    if (!calls.accepting) return REFUSAL.stopping
    const endpoint = gateway.endpointFor(request.headers.authorization ?? '')
    if (!endpoint) return REFUSAL.token
    if (remote && !remote.admits(endpoint)) return REFUSAL.connections
    agents.seen(endpoint.standing.agent, clock.now())
    const source = sourceIn(request.url)
    const footprint = new Footprint(gateway.budgets, endpoint.agentId, clock)
    if (!footprint.take(gateway.budgets.ordinary, REQUEST_OVERHEAD_BYTES)) return REFUSAL.overBudget

    socket.write(responseHead(101, { connection: 'upgrade', upgrade: BRIDGE_PROTOCOL }))
    if (head.length > 0) socket.unshift(head)
    const visitor = { endpoint, source, footprint, log, isProof, remote: remote?.address }
    const connection = new BridgeConnection(socket, visitor)
    onCount(this.#open.add(connection).size)
    footprint.onClose(() => {
      this.#open.delete(connection)
      onCount(this.#open.size)
    })
    return undefined
  }
}
