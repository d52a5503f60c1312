import { randomUUID } from 'node:crypto'
import type { Socket } from 'node:net'
import { Lines } from '../../main/engine/upstream/stdio/lines.ts'
import { keepPulse, LAPSE_MS } from '../../main/server/gateway/bridge/pulse.ts'
import {
  type BridgeHello,
  type BridgeNotice,
  NOTICE_MARK,
} from '../../main/server/gateway/bridge/wire.ts'
import { messageOf } from '../../shared/errors.ts'
import type { ClientOutput } from './client-output.ts'
import { refusedWith, STOPPING, unreachable } from './failures.ts'
import type { Way } from './way.ts'

export type LineNotice = Exclude<BridgeNotice, { kind: 'closing' }>

export interface LinkListener {
  /** Whether a client waits for an answer. Only that is a reason to start an engine. */
  isNeeded(): boolean
  onOpen(): void
  onMessage(text: string): void
  onNotice(notice: LineNotice): void
  /** The connection has ended. The engine did nothing with the lines after `linesRead`. */
  onClose(linesRead: number): void
  /** There is no connection: not `yet`, or not at this `attempt`, or not `ever` with these settings. */
  onFailure(sentence: string, lasting: 'yet' | 'attempt' | 'ever'): void
}

/** The bridge's one connection to its engine, made again whenever it ends. */
export class EngineLink {
  readonly #way: Way
  readonly #output: ClientOutput
  readonly #listener: LinkListener
  readonly #key = randomUUID()
  #socket: Socket | undefined
  /** By the wall clock, which goes on while the machine sleeps. Only a team's engine has a pulse. */
  #beatAt: number | undefined
  #linesSent = 0
  #unflushed = ''
  #connecting = false
  #wake: (() => void) | undefined
  #closed = false

  constructor(way: Way, output: ClientOutput, listener: LinkListener) {
    this.#way = way
    this.#output = output
    this.#listener = listener
  }

  /** After a sleep the socket may not know that it has ended. A Call sent there would be in doubt. */
  get isOpen(): boolean {
    const hasLapsed = this.#beatAt !== undefined && Date.now() - this.#beatAt > LAPSE_MS
    return this.#socket !== undefined && !hasLapsed
  }

  /** Adds a line for the next `flush`, and gives its number. The link must be open. */
  send(text: string): number {
    this.#unflushed += `${text}\n`
    return ++this.#linesSent
  }

  flush(): void {
    if (this.#unflushed) this.#socket?.write(this.#unflushed)
    this.#unflushed = ''
  }

  /** How much has been sent that the engine has not read. */
  get unread(): number {
    return this.#socket?.writableLength ?? 0
  }

  connect(): void {
    if (this.#connecting) this.#wake?.()
    else if (!this.#socket) void this.#keepTrying()
  }

  /** Ends the client's session. */
  close(): void {
    this.#closed = true
    this.#socket?.end()
    this.#wake?.()
  }

  async #keepTrying(): Promise<void> {
    this.#connecting = true
    const { pollMs, idlePollMs } = this.#way
    let idleRest = pollMs
    while (!this.#closed) {
      const again = await this.#attempt().catch((error: unknown) => {
        this.#listener.onFailure(unreachable(messageOf(error)), 'attempt')
        return 'later'
      })
      if (!again) return
      if (again === 'now') continue
      idleRest = Math.min(idleRest * 2, idlePollMs)
      await new Promise<void>((resolve) => {
        const isIdle = !this.#listener.isNeeded()
        const timer = setTimeout(resolve, isIdle ? idleRest : pollMs)
        this.#wake = isIdle ? () => resolve(clearTimeout(timer)) : undefined
      })
    }
  }

  /** Says when to try again, if at all. */
  async #attempt(): Promise<'now' | 'later' | undefined> {
    const attempt = await this.#way.attempt(this.#key, () => this.#listener.isNeeded())
    if (attempt.kind === 'open') {
      this.#open(attempt.socket, attempt.hello)
      return undefined
    }
    if (attempt.kind === 'refused') return this.#onRefused(attempt.status)
    if (attempt.kind === 'later' && attempt.sentence)
      this.#listener.onFailure(attempt.sentence, 'yet')
    return attempt.kind
  }

  #onRefused(status: number): 'later' | undefined {
    this.#way.noteEngine()
    if (status === 429 || status >= 500) {
      this.#listener.onFailure(status === 503 ? STOPPING : refusedWith(status), 'yet')
      return 'later'
    }
    this.#connecting = false
    this.#listener.onFailure(this.#way.refusal(status), 'ever')
    return undefined
  }

  #open(socket: Socket, hello: BridgeHello): void {
    if (this.#closed) return void socket.destroy()
    const lines = new Lines({
      limit: () => Infinity,
      onLine: (line) => this.#hear(socket, line),
      onOversize() {},
    })
    this.#output.follow(socket, (chunk) => {
      lines.push(chunk)
      this.flush()
    })
    socket.on('close', () => this.#lose(socket, Infinity))
    if ('pulse' in hello) this.#keepPulse(socket)
    this.#socket = socket
    this.#connecting = false
    this.#linesSent = 0
    this.send(JSON.stringify(hello))
    this.#listener.onOpen()
    this.flush()
  }

  #keepPulse(socket: Socket): void {
    this.#beatAt = Date.now()
    keepPulse(socket, 'bridge', () => {
      // Not at once, so that the answers that came meanwhile are read.
      if (!this.isOpen) return void setImmediate(() => socket.destroy())
      this.#beatAt = Date.now()
      socket.write('\n')
    })
  }

  #hear(socket: Socket, line: string): void {
    if (socket !== this.#socket) return
    if (line[0] !== NOTICE_MARK) return this.#listener.onMessage(line)
    const notice = JSON.parse(line.slice(1)) as BridgeNotice
    if (notice.kind === 'closing') this.#lose(socket, notice.linesRead, notice.refusal)
    else this.#listener.onNotice(notice)
  }

  #lose(socket: Socket, linesRead: number, refusal?: string): void {
    if (socket !== this.#socket) return
    socket.destroy()
    this.#socket = undefined
    this.#unflushed = ''
    this.#way.noteEngine()
    this.#listener.onClose(linesRead)
    if (refusal !== undefined) return this.#listener.onFailure(refusal, 'ever')
    // Not at once: an engine that ends every connection must not be dialled without a pause.
    this.#connecting = true
    this.#wake = undefined
    setTimeout(() => void this.#keepTrying(), this.#way.pollMs)
  }
}
