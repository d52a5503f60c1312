import { type Era, eraOf } from '../../../../mcp/eras.ts'
import type { ContractName } from '../../../../shared/domain.ts'
import { CONTRACTS } from '../../../../shared/limits.ts'
import type { Channel } from '../channel.ts'
import { Drafts } from '../drafts.ts'
import { EXTENDED_ACCEPTS, Fault } from '../fault.ts'
import type { Greeting, UpstreamOptions } from '../types.ts'
import type { Opened } from './opening.ts'

/** A server that has shaken hands, and a count of the Calls and Checks that are using it. */
export class ServerSession {
  readonly channel: Channel
  greeting: Greeting
  /** Whether a Check has used the handshake already. */
  wasChecked = false
  readonly era: Era
  readonly drafts: Drafts
  readonly isCommand: boolean
  /** Resolves once the session has been closed and its child has ended. */
  readonly ended: Promise<void>
  readonly #ending = Promise.withResolvers<void>()
  /** See `Upstream.announcing`. */
  announcing: Promise<void> | undefined
  users = 0
  #retired = false

  constructor({ channel, greeting }: Opened, options: UpstreamOptions) {
    this.channel = channel
    this.greeting = greeting
    this.era = eraOf(greeting.revision)
    this.drafts = new Drafts(this.era, options)
    this.isCommand = channel.transport.kind === 'stdio'
    this.ended = this.#ending.promise
    channel.onGone = () => this.retire()
    if (channel.gone) this.retire()
  }

  get usable(): boolean {
    return !this.#retired && !this.channel.gone
  }

  /** Judged at each use, because the contract can change while a child lives. */
  breach(contract: ContractName): Fault | undefined {
    const terms = CONTRACTS[contract]
    const { revision } = this.greeting
    let spoken: string | undefined
    if (this.channel.transport.kind === 'sse' && !terms.sseTransport) {
      spoken = 'the old HTTP+SSE transport'
    } else if (!terms.revisions.includes(revision)) spoken = `MCP ${revision}`
    if (!spoken) return undefined
    const message = `The server speaks ${spoken}, which the ${contract} contract refuses.`
    return new Fault('refused', { stage: 'protocol', message, ...EXTENDED_ACCEPTS })
  }

  hold(): void {
    this.users++
  }

  release(): void {
    if (--this.users === 0 && this.#retired) this.close()
  }

  /** Closes once those who are using it have finished. */
  retire(): void {
    this.#retired = true
    if (this.users === 0) this.close()
  }

  close(): void {
    this.#ending.resolve(this.channel.close())
  }
}
