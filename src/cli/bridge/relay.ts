import { cancelledBy, INPUT_ENDED } from '../../main/server/gateway/bridge/wire.ts'
import { ERROR_CODE, type RpcError } from '../../mcp/errors.ts'
import { objectOf, parseObject } from '../../mcp/json.ts'
import {
  errorMessage,
  idAtEdges,
  idJsonOf,
  NO_ID,
  notificationMessage,
  requestMessage,
  type RpcNotification,
} from '../../mcp/messages.ts'
import { META_KEY } from '../../mcp/meta.ts'
import { LIMITS, MIB } from '../../shared/limits.ts'
import { Backlog, type Parcel } from './backlog.ts'
import type { ClientOutput } from './client-output.ts'
import { EngineLink, type LineNotice, type LinkListener } from './engine-link.ts'
import { answerSaying, lostSentence, NO_ROOM, STOPPING } from './failures.ts'
import {
  type BridgedMessage,
  type BridgedRequest,
  bridgedRequest,
  plainCall,
  readEngineLine,
  readLine,
} from './message.ts'
import { BridgedQuestions } from './questions.ts'
import { changesMissedBy, INITIALIZED, SessionMemory } from './session-memory.ts'
import type { Way } from './way.ts'

const RETRY_MS = 100
const OWN_ID = '"toolwatch-bridge-restores"'

const invalid = (message: string): RpcError => ({ code: ERROR_CODE.invalidRequest, message })
const NOT_JSON = { code: ERROR_CODE.parse, message: 'The message is not JSON.' }
const NOT_RPC = invalid('The message is not valid JSON-RPC.')
const ID_IN_USE = invalid('A request with this id has not been answered yet.')
const TOO_LARGE = invalid(`The message is over ${LIMITS.requestBytes / MIB} MiB.`)

function awaitsAnswer({ request, onAnswer }: Parcel): boolean {
  return request !== undefined && !onAnswer && !request.row?.lasting
}

/** Carries the messages of one stdio client to whichever engine runs, and what comes back. */
export class Relay implements LinkListener {
  readonly #link: EngineLink
  readonly #write: (text: string) => void
  readonly #backlog: Backlog
  readonly #questions: BridgedQuestions
  readonly #memory = new SessionMemory()
  /** The client's messages wait while a handshake is under way, be it the client's or a repeat. */
  #handshake: Parcel | 'repeating' | undefined
  /** Whether this engine has yet to hear what the client settled with an earlier one. */
  #mustRestore = false
  /** Runs while requests that the engine did not take wait to be offered again. */
  #retry: NodeJS.Timeout | undefined
  #inputEnded = false
  #onAllAnswered: (() => void) | undefined

  constructor(way: Way, output: ClientOutput, room = LIMITS.bridgeRequestBytes) {
    this.#link = new EngineLink(way, output, this)
    this.#write = output.write
    this.#backlog = new Backlog(room)
    this.#questions = new BridgedQuestions(this.#sendNow, output.write)
  }

  /** Takes a line from the client. Nothing leaves before `flush`. */
  receive(line: string): void {
    const call = plainCall(line)
    if (call) return this.#takeRequest(call)
    let messages: BridgedMessage[]
    try {
      messages = readLine(line)
    } catch {
      return this.#write(errorMessage(NO_ID, NOT_JSON))
    }
    if (messages.length === 0) this.#write(errorMessage(NO_ID, NOT_RPC))
    for (const message of messages) {
      if (message.kind === 'request') this.#takeRequest(message)
      else if (message.kind === 'notification') this.#takeNotification(message)
      else if (message.kind === 'answer') this.#questions.answer(message.id, message.text)
      else this.#write(errorMessage(message.id ?? NO_ID, NOT_RPC))
    }
  }

  receiveOversize(head: string, tail: string): void {
    const asked = idAtEdges(head, tail, 'answer')
    if (asked !== undefined) this.#questions.answer(asked, errorMessage(asked, TOO_LARGE))
    else this.#write(errorMessage(idAtEdges(head, tail, 'request') ?? NO_ID, TOO_LARGE))
  }

  /** Sends what can be sent, and looks for an engine if something has to wait for one. */
  flush(): void {
    if (!this.#link.isOpen) return this.isNeeded() ? this.#link.connect() : undefined
    if (this.#mustRestore && this.isNeeded()) void this.#restore()
    if (!this.#retry) this.#backlog.sendWaiting(this.#send)
    this.#link.flush()
  }

  /** The client's input has ended. Ends the session once every request has its answer. */
  async finish(): Promise<void> {
    this.#inputEnded = true
    if (this.#link.isOpen) this.#tellInputEnded()
    this.#questions.refuseAll()
    this.flush()
    while (this.#backlog.requests().some(awaitsAnswer)) {
      await new Promise<void>((resolve) => (this.#onAllAnswered = resolve))
    }
    this.#link.close()
  }

  isNeeded(): boolean {
    return this.#backlog.waiting.some(({ request, acknowledged }) => request && !acknowledged)
  }

  onOpen(): void {
    if (this.#inputEnded) this.#tellInputEnded()
    if (!this.#memory.isEmpty) void this.#restore()
    this.flush()
  }

  onMessage(text: string): void {
    const message = readEngineLine(text)
    if (!message) this.#write(text)
    else if (message.kind === 'question') this.#questions.ask(message.id, text)
    else if (message.kind === 'notification') this.#hearNotification(message)
    else {
      // There is none when the client has cancelled it.
      const parcel = this.#backlog.get(message.id)
      if (parcel?.line === undefined || !parcel.request) return
      if (!message.failed && !parcel.onAnswer) this.#memory.note(parcel.request, text)
      this.#settle(parcel, text)
    }
  }

  onNotice(notice: LineNotice): void {
    const parcel = this.#backlog.requests().find(({ line }) => line === notice.line)
    if (!parcel?.request) return
    if (notice.kind === 'unanswered') return this.#fail(parcel, lostSentence(parcel.request))
    if (notice.kind === 'refused') {
      return this.#settle(parcel, errorMessage(parcel.request.id, notice.error))
    }
    this.#retry ??= setTimeout(() => {
      this.#retry = undefined
      this.flush()
    }, RETRY_MS)
    this.#tryAgain(parcel, STOPPING)
  }

  /** What no engine took goes to the next one. What may have arrived does so only if harmless. */
  onClose(linesRead: number): void {
    this.#handshake = undefined
    this.#questions.cancelAll()
    for (const parcel of this.#backlog.requests()) {
      const { request, line } = parcel
      if (parcel.onAnswer) this.#backlog.remove(parcel)
      else if (line === undefined || !request) continue
      else if (line > linesRead) this.#tryAgain(parcel, STOPPING)
      else if (request.row?.repeatable) this.#tryAgain(parcel, lostSentence(request))
      else this.#fail(parcel, lostSentence(request))
    }
  }

  onFailure(sentence: string, lasting: 'yet' | 'attempt' | 'ever'): void {
    for (const parcel of this.#backlog.requests()) {
      const ends = lasting === 'yet' ? this.#backlog.isOverdue(parcel) : !parcel.acknowledged
      if (ends || lasting === 'ever') this.#fail(parcel, sentence)
    }
  }

  /** A held Call must not be sent for a client that may be gone. */
  #tellInputEnded(): void {
    if (this.#backlog.requests().some(awaitsAnswer))
      this.#link.send(notificationMessage(INPUT_ENDED))
  }

  #takeRequest(request: BridgedRequest): void {
    if (this.#backlog.get(request.id)) this.#write(errorMessage(request.id, ID_IN_USE))
    // Refused rather than left in the pipe, where a cancellation would be stuck behind it.
    else if (!this.#hasRoomFor(request.text)) this.#write(answerSaying(request, NO_ROOM))
    else this.#backlog.add(request)
  }

  #takeNotification(message: RpcNotification): void {
    const { text, method } = message
    const id = cancelledBy(message)
    if (id === undefined)
      return this.#hasRoomFor(text) ? this.#backlog.add({ text, method }) : undefined
    const parcel = this.#backlog.get(id)
    if (!parcel || parcel.onAnswer) return
    if (parcel.line !== undefined) this.#sendNow(text)
    this.#settle(parcel, undefined)
  }

  #hasRoomFor(text: string): boolean {
    // What an engine leaves unread includes notifications and cancelled requests.
    const unread = this.#link.unread
    return text.length <= this.#backlog.room && unread < LIMITS.bridgeRequestBytes
  }

  /** For answers and cancellations, which follow what came before them but never wait for it. */
  readonly #sendNow = (text: string): void => {
    if (!this.#retry && this.#link.isOpen) this.#backlog.sendWaiting(this.#send)
    this.#link.send(text)
  }

  readonly #send = (parcel: Parcel): number | undefined => {
    if (!parcel.onAnswer) {
      if (this.#handshake || this.#mustRestore) return undefined
      if (parcel.request && parcel.method === 'initialize') this.#handshake = parcel
      if (parcel.method === INITIALIZED) this.#memory.noteInitialized()
    }
    return this.#link.send(parcel.text)
  }

  #hearNotification(message: RpcNotification): void {
    const { method, params, text } = message
    const withdrawn = cancelledBy(message)
    if (withdrawn !== undefined) this.#questions.withdrawn(withdrawn)
    if (method !== 'notifications/subscriptions/acknowledged') return this.#write(text)
    const key = META_KEY.subscriptionId
    const id = idJsonOf(objectOf(params._meta)[key], text, 'params', '_meta', key)
    const parcel = this.#backlog.get(id)
    if (parcel?.acknowledged)
      changesMissedBy(id, objectOf(params.notifications)).forEach(this.#write)
    else if (parcel) {
      parcel.acknowledged = true
      this.#write(text)
    }
  }

  /** If the connection ends meanwhile, this never goes on, and the next connection starts anew. */
  async #restore(): Promise<void> {
    this.#mustRestore = false
    this.#handshake = 'repeating'
    const failure = await this.#memory.restore(this.#ask, (text) => {
      this.#link.send(text)
      this.#link.flush()
    })
    if (this.#handshake !== 'repeating') return
    this.#handshake = undefined
    // Without its handshake the client would be served as one that can answer no question.
    this.#mustRestore = failure !== undefined
    if (failure === undefined) this.#memory.changesMissed().forEach(this.#write)
    else this.onFailure(failure, 'attempt')
    this.flush()
  }

  readonly #ask = (method: string, paramsJson: string): Promise<string | undefined> =>
    new Promise((resolve) => {
      if (this.#handshake !== 'repeating') return
      const request = bridgedRequest(requestMessage(OWN_ID, method, paramsJson), OWN_ID, method)
      this.#backlog.add(request, (answer) => {
        const { error } = objectOf(parseObject(answer))
        resolve(error === undefined ? undefined : String(objectOf(error).message))
      })
      this.flush()
    })

  #tryAgain(parcel: Parcel, sentence: string): void {
    if (this.#backlog.isOverdue(parcel)) return this.#fail(parcel, sentence)
    if (this.#handshake === parcel) this.#handshake = undefined
    this.#backlog.putBack(parcel)
  }

  #fail(parcel: Parcel, sentence: string): void {
    if (parcel.request) this.#settle(parcel, answerSaying(parcel.request, sentence))
  }

  /** Ends a request. One that the client has cancelled gets no answer. */
  #settle(parcel: Parcel, answer: string | undefined): void {
    this.#backlog.remove(parcel)
    if (answer !== undefined) (parcel.onAnswer ?? this.#write)(answer)
    this.#onAllAnswered?.()
    if (this.#handshake !== parcel) return
    this.#handshake = undefined
    this.flush()
  }
}
