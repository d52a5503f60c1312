import type { IncomingMessage } from 'node:http'
import { memberText } from '../../mcp/json.ts'
import type { Gateway } from './gateway.ts'
import { followSession } from './streams.ts'

/** What HTTP keeps beside the messages, in revisions before 2026-07-28. */
export class Session {
  readonly headers: Record<string, string> = {}
  readonly #gateway: Gateway
  readonly #stream = new AbortController()
  #following = false

  constructor(gateway: Gateway) {
    this.#gateway = gateway
  }

  takeId({ headers: { 'mcp-session-id': id } }: IncomingMessage): void {
    if (typeof id === 'string') this.headers['mcp-session-id'] = id
  }

  takeRevision(answer: string): void {
    const revision = memberText(memberText(answer, 'result') ?? '{}', 'protocolVersion')
    if (revision) this.headers['mcp-protocol-version'] = revision.slice(1, -1)
  }

  follow(write: (message: string) => void): void {
    if (this.#following || !this.headers['mcp-session-id']) return
    this.#following = true
    void followSession(this.#gateway, this.headers, this.#stream.signal, write)
  }

  async end(): Promise<void> {
    this.#stream.abort()
    const url = this.headers['mcp-session-id'] && (await this.#gateway.link.find())
    if (url) await this.#gateway.send(url, { method: 'DELETE', headers: this.headers })
  }
}
