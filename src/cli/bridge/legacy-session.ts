import type { IncomingMessage } from 'node:http'
import { HEADER } from '../../mcp/headers.ts'
import { memberText } from '../../mcp/json.ts'
import type { GatewayClient } from './gateway-client.ts'
import { followSession } from './streams.ts'

/** A legacy client's MCP session: the headers that HTTP needs for it, and its GET stream. */
export class LegacySession {
  readonly headers: Record<string, string> = {}
  readonly #gateway: GatewayClient
  readonly #stream = new AbortController()
  #following = false

  constructor(gateway: GatewayClient) {
    this.#gateway = gateway
  }

  takeId({ headers }: IncomingMessage): void {
    const id = headers[HEADER.session]
    if (typeof id === 'string') this.headers[HEADER.session] = id
  }

  takeRevision(answer: string): void {
    const revision = memberText(memberText(answer, 'result') ?? '{}', 'protocolVersion')
    if (revision) this.headers[HEADER.revision] = revision.slice(1, -1)
  }

  follow(write: (message: string) => void): void {
    if (this.#following || !this.headers[HEADER.session]) return
    this.#following = true
    void followSession(this.#gateway, this.headers, this.#stream.signal, write)
  }

  async end(): Promise<void> {
    this.#stream.abort()
    const url = this.headers[HEADER.session] && (await this.#gateway.link.find())
    if (url) await this.#gateway.send(url, { method: 'DELETE', headers: this.headers })
  }
}
