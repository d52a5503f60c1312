import type { Duplex } from 'node:stream'
import { onOneLine } from '../../../../mcp/json.ts'
import { MIB } from '../../../../shared/limits.ts'
import type { Footprint } from '../transport/footprint.ts'
import { Outbox, sizeOf, type TextPart } from '../transport/outbox.ts'
import { type BridgeNotice, NOTICE_MARK } from './wire.ts'

/** What it takes to keep one line in the queue, apart from its text. */
const QUEUED_LINE_BYTES = 256
/** Of one bridge's notifications that may be dropped. */
const UNREAD_NEWS_BYTES = 4 * MIB

/** A line break inside a message would start a line that the bridge takes for the engine's own. */
function unbroken(part: TextPart): TextPart {
  if (typeof part === 'string') return onOneLine(part)
  return part.includes(0x0a) ? onOneLine(part.toString()) : part
}

/** The lines that the engine sends to one bridge, in order and within the budget for unread ones. */
export class BridgeOutput {
  readonly #socket: Duplex
  readonly #outbox: Outbox
  readonly #largeBytes: number
  #unreadNews = 0
  #corked = false
  #ended = false

  /** `footprint` is the connection's own. */
  constructor(socket: Duplex, footprint: Footprint) {
    this.#socket = socket
    this.#outbox = new Outbox(socket, footprint)
    this.#largeBytes = footprint.budgets.limits.largeBytes
  }

  get isBehind(): boolean {
    return !this.#outbox.isEmpty || this.#socket.writableLength > this.#largeBytes
  }

  /**
   * False, with nothing written, when the Agent has no room. A small answer always passes, since
   * its request holds room for it until `onWritten`.
   */
  write(parts: readonly TextPart[], isAnswer: boolean, onWritten?: () => void): boolean {
    if (this.#ended || this.#socket.destroyed) return false
    const line = parts.map(unbroken)
    line.push('\n')
    const { bytes, ownBytes, isAscii } = sizeOf(line)
    if (bytes <= this.#largeBytes && !this.isBehind) {
      this.#cork()
      this.#socket.write(line.join(''), isAscii ? 'latin1' : 'utf8', onWritten)
      return true
    }
    const hasRoom = this.#outbox.reserve(ownBytes + QUEUED_LINE_BYTES)
    if (!hasRoom && (!isAnswer || ownBytes > this.#largeBytes)) return false
    this.#outbox.send(line, false, isAscii, onWritten)
    return true
  }

  /** Dropped when the bridge is far behind: a notification is never worth unbounded memory. */
  notify(json: string): void {
    if (!this.isBehind) return void this.write([json], false)
    const bytes = json.length + QUEUED_LINE_BYTES
    if (this.#unreadNews > UNREAD_NEWS_BYTES) return
    if (this.write([json], false, () => (this.#unreadNews -= bytes))) this.#unreadNews += bytes
  }

  tell(notice: BridgeNotice, onWritten?: () => void): boolean {
    return this.write([NOTICE_MARK, JSON.stringify(notice)], true, onWritten)
  }

  end(notice: BridgeNotice): void {
    this.tell(notice, () => this.#socket.end())
    this.#ended = true
  }

  /** The answers of Calls that were committed together leave in one write. */
  #cork(): void {
    if (this.#corked) return
    this.#corked = true
    this.#socket.cork()
    process.nextTick(this.#uncork)
  }

  readonly #uncork = (): void => {
    this.#corked = false
    this.#socket.uncork()
  }
}
