import { type Era, eraOf } from '../../../../mcp/eras.ts'
import type { HttpTarget, StdioTarget } from '../../../../shared/contract/target.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { Channel, type OpenTransport } from '../channel.ts'
import { asFault, closedFault, Fault, timeoutFault } from '../fault.ts'
import type { Cookies } from '../http/cookies.ts'
import type { Greeting, UpstreamOptions } from '../types.ts'
import { Handshake } from './handshake.ts'
import { pinNote } from './pinned.ts'

export interface Opened {
  channel: Channel
  greeting: Greeting
}

/** How a server of the old HTTP+SSE transport answers a POST to its URL. */
const OLD_TRANSPORT_STATUSES = new Set([400, 404, 405])

/** One attempt to reach a server and shake hands, within its time limit. */
export class Opening {
  /** Rejects with a `Fault`, once anything that the attempt started has ended. */
  readonly opened: Promise<Opened>
  readonly #options: UpstreamOptions
  readonly #cookies: Cookies
  readonly #stopped = Promise.withResolvers<never>()
  #stopReason: Fault | undefined
  #channel: Channel | undefined
  #cancelTimer: () => void

  constructor(options: UpstreamOptions, era: Era | undefined, cookies: Cookies) {
    this.#cookies = cookies
    this.#options = options
    this.#cancelTimer = this.#limit('The server did not answer', LIMITS.checkMs)
    this.opened = this.#open(era)
  }

  /** The end of a command's stderr so far, to follow a sentence. */
  get evidence(): string {
    return this.#channel?.transport.evidence?.() ?? ''
  }

  stop(reason: Fault = closedFault()): void {
    this.#stopReason ??= reason
    this.#stopped.reject(reason)
  }

  #limit(what: string, ms: number): () => void {
    return this.#options.clock.deadline(ms, () => {
      const { failure } = timeoutFault(what + pinNote(this.#options.revision), ms)
      const seen = [failure.message, ...(this.#channel?.warnings ?? [])].join(' ')
      this.stop(new Fault('timeout', { ...failure, message: seen + this.evidence }))
    })
  }

  async #open(era: Era | undefined): Promise<Opened> {
    try {
      return await Promise.race([this.#reach(era), this.#stopped.promise])
    } catch (error) {
      await this.#channel?.close()
      throw asFault(error)
    } finally {
      this.#cancelTimer()
    }
  }

  async #reach(era: Era | undefined): Promise<Opened> {
    const target = await this.#options.target()
    if (this.#stopReason) throw this.#stopReason
    return target.type === 'stdio' ? this.#start(target, era) : this.#connect(target, era)
  }

  async #greet(open: OpenTransport, era: Era | undefined): Promise<Opened> {
    await this.#channel?.close()
    if (this.#stopReason) throw this.#stopReason
    const channel = new Channel(open, this.#options)
    this.#channel = channel
    return { channel, greeting: await new Handshake(channel, this.#options, era).run() }
  }

  async #start(target: StdioTarget, era: Era | undefined): Promise<Opened> {
    this.#cancelTimer()
    this.#cancelTimer = this.#limit(
      'The command did not answer as an MCP server',
      LIMITS.commandStartMs,
    )
    const { stdioTransport } = await import('../stdio/transport.ts')
    const open = await stdioTransport(target, this.#options)
    try {
      return await this.#greet(open, era)
    } catch (error) {
      // Some servers exit on a first request of the other era.
      const other = era === 'legacy' ? eraOf(this.#options.knownRevision ?? '') : 'legacy'
      const isPinned = this.#options.revision !== undefined
      if (other === era || isPinned || !this.#channel?.gone) throw error
      return this.#greet(open, other)
    }
  }

  async #connect(target: HttpTarget, era: Era | undefined): Promise<Opened> {
    const { httpTransports } = await import('../http/index.ts')
    const { streamable, oldSse } = await httpTransports(target, this.#cookies, this.#options)
    try {
      return await this.#greet(streamable, era)
    } catch (error) {
      const isModernOnly = eraOf(this.#options.revision ?? '') === 'modern'
      if (isModernOnly || !OLD_TRANSPORT_STATUSES.has(asFault(error).status ?? 0)) throw error
      return this.#greet(oldSse(asFault(error)), 'legacy')
    }
  }
}
