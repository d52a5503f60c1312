import { randomUUID } from 'node:crypto'
import type { Socket } from 'node:net'
import type { ClientLaunch } from '../../main/engine/live/sessions/client-sessions.ts'
import { Lines } from '../../main/engine/upstream/stdio/lines.ts'
import { type EngineRecord, liveRecord, proofOf } from '../../main/server/engine-record.ts'
import {
  type BridgeHello,
  type BridgeNotice,
  NOTICE_MARK,
} from '../../main/server/gateway/bridge/wire.ts'
import { messageOf } from '../../shared/errors.ts'
import { SECOND } from '../../shared/time.ts'
import type { ClientOutput } from './client-output.ts'
import { dial } from './dial.ts'
import { OLDER_ENGINE, STOPPING, TOKEN_REFUSED, unreachable } from './failures.ts'

const POLL_MS = 50
const IDLE_POLL_MS = SECOND
/** An engine that has just gone is usually being replaced: by the app, or by a restart. */
const REPLACEMENT_MS = 1.5 * SECOND

export interface BridgeSettings {
  /** The data folder. */
  home: string
  token: string
  source: string | undefined
  launch: ClientLaunch
  /** All of the bridge's variables, for an engine that has to be started. */
  env: NodeJS.ProcessEnv
}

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

/** The bridge's one connection to the data folder's engine, made again whenever it ends. */
export class EngineLink {
  readonly #settings: BridgeSettings
  readonly #output: ClientOutput
  readonly #listener: LinkListener
  readonly #key = randomUUID()
  #socket: Socket | undefined
  #linesSent = 0
  #unflushed = ''
  /** Until then, a missing engine is expected to be replaced by somebody else. */
  #startAt = 0
  #connecting = false
  #wake: (() => void) | undefined
  #closed = false

  constructor(settings: BridgeSettings, output: ClientOutput, listener: LinkListener) {
    this.#settings = settings
    this.#output = output
    this.#listener = listener
  }

  get isOpen(): boolean {
    return this.#socket !== undefined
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
    let idleRest = POLL_MS
    while (!this.#closed) {
      const again = await this.#attempt().catch((error: unknown) => {
        this.#listener.onFailure(unreachable(messageOf(error)), 'attempt')
        return 'later'
      })
      if (!again) return
      if (again === 'now') continue
      idleRest = Math.min(idleRest * 2, IDLE_POLL_MS)
      await new Promise<void>((resolve) => {
        const isIdle = !this.#listener.isNeeded()
        const timer = setTimeout(resolve, isIdle ? idleRest : POLL_MS)
        this.#wake = isIdle ? () => resolve(clearTimeout(timer)) : undefined
      })
    }
  }

  /** Says when to try again, if at all. */
  async #attempt(): Promise<'now' | 'later' | undefined> {
    const { home, token, source, env, launch } = this.#settings
    const record = liveRecord(home)
    const dialled = record && (await dial(record, token, source))
    if (record && dialled?.kind === 'open') {
      this.#open(dialled.socket, record)
      return undefined
    }
    if (dialled?.kind === 'refused') return this.#onRefused(dialled.status)
    // An idle bridge that started an engine would undo a quit, and race the app for the folder.
    if (!this.#listener.isNeeded()) return 'later'
    if (dialled?.kind === 'older') {
      if (record?.started_by !== 'bridge') throw new Error(OLDER_ENGINE)
      await (await import('./start-engine.ts')).retireEngine(home, record.pid)
      this.#listener.onFailure(STOPPING, 'yet')
      return 'later'
    }
    if (Date.now() < this.#startAt) {
      const cause = `Another process holds the data folder ${home} and does not answer.`
      this.#listener.onFailure(unreachable(cause), 'yet')
      return 'later'
    }
    await (await import('./start-engine.ts')).startEngine(home, env, launch.folder)
    this.#startAt = Date.now() + REPLACEMENT_MS
    return 'now'
  }

  #onRefused(status: number): 'later' | undefined {
    this.#startAt = Date.now() + REPLACEMENT_MS
    const refused = `Toolwatch refused the connection with HTTP ${status}. Nothing was sent.`
    if (status === 429 || status >= 500) {
      this.#listener.onFailure(status === 503 ? STOPPING : refused, 'yet')
      return 'later'
    }
    this.#connecting = false
    this.#listener.onFailure(status === 401 ? TOKEN_REFUSED : refused, 'ever')
    return undefined
  }

  #open(socket: Socket, { token: ownerToken }: EngineRecord): void {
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
    this.#socket = socket
    this.#connecting = false
    this.#linesSent = 0
    const key = this.#key
    const { launch } = this.#settings
    const hello: BridgeHello = { key, proof: proofOf(ownerToken, 'bridge', key), launch }
    this.send(JSON.stringify(hello))
    this.#listener.onOpen()
    this.flush()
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
    this.#startAt = Date.now() + REPLACEMENT_MS
    this.#listener.onClose(linesRead)
    if (refusal !== undefined) return this.#listener.onFailure(refusal, 'ever')
    // Not at once: an engine that ends every connection must not be dialled without a pause.
    this.#connecting = true
    this.#wake = undefined
    setTimeout(() => void this.#keepTrying(), POLL_MS)
  }
}
