import { isJsonObject, nestsDeeperThan, type JsonObject } from '../../../mcp/json.ts'
import type { Progress } from '../../../shared/contract/events.ts'
import { LIMITS } from '../../../shared/limits.ts'
import { limitFault, protocolFault, quoted, type Fault } from './fault.ts'
import {
  cutEntries,
  EDGE_CHARACTERS,
  idAtEdges,
  parseObject,
  plainResult,
  splitArray,
} from './json-pieces.ts'
import type { Outgoing, Reply, Result } from './transport.ts'
import type { UpstreamOptions } from './types.ts'

export interface InboxListener {
  onRequest(id: string | number, method: string): void
  onNotification(method: string): void
  /** The child or the MCP session is gone, so nothing more can be sent. */
  onGone(): void
}

/** Past this much noise in a row, no more time is spent on describing it. */
const DESCRIBED_NOISE = 100
const OBJECT = /^\s*\{/
const BATCH = /^\s*\[\s*\{/

function replyOf(message: JsonObject, source: Omit<Result, 'kind' | 'value'>): Reply {
  const { result, error } = message
  if (isJsonObject(error)) {
    return {
      kind: 'error',
      code: typeof error.code === 'number' ? error.code : 0,
      message: typeof error.message === 'string' ? error.message : JSON.stringify(error),
      data: error.data,
    }
  }
  if (isJsonObject(result)) return { kind: 'result', value: result, ...source }
  const fault = protocolFault('The server’s answer has neither a result object nor an error.')
  return { kind: 'fault', fault }
}

function progressOf({ progress, total, message }: JsonObject): Progress | undefined {
  if (typeof progress !== 'number') return undefined
  return {
    progress,
    ...(typeof total === 'number' && { total }),
    ...(typeof message === 'string' && { message }),
  }
}

/** Reads what a server sends, and gives each request exactly one Reply. */
export class Inbox {
  readonly listener: InboxListener
  readonly #options: UpstreamOptions
  /**
   * Not a Map: under constant adding and deleting, its discarded tables keep finished Calls alive
   * until a full collection, which made each minor one ten times slower.
   */
  readonly #waiting: Record<number, Outgoing> = {}
  #listings = 0
  /** Messages in a row that were neither an answer, a request nor a notification. */
  noise = 0
  #lastNoise: Fault | undefined

  constructor(options: UpstreamOptions, listener: InboxListener) {
    this.#options = options
    this.listener = listener
  }

  expect(request: Outgoing): void {
    this.#waiting[request.id] = request
    if (request.method === 'tools/list') this.#listings++
  }

  /** Stops waiting. False if the request had its Reply already. */
  forget(request: Outgoing): boolean {
    if (request.settled) return false
    request.settled = true
    delete this.#waiting[request.id]
    if (request.method === 'tools/list') this.#listings--
    return true
  }

  fail(request: Outgoing | undefined, fault: Fault): void {
    if (!request || !this.forget(request)) return
    request.abandon?.()
    request.onReply({ kind: 'fault', fault }, request)
  }

  failAll(fault: Fault): void {
    for (const request of Object.values(this.#waiting)) this.fail(request, fault)
  }

  /** Fails the request that an unreadable message answers, if its ends tell which. */
  failByEdges(head: string, tail: string, fault: Fault): void {
    this.fail(this.#find(idAtEdges(head, tail)), fault)
  }

  /**
   * Takes one message, and returns what was wrong with it, if anything. On the response to `only`,
   * an answer to any other request is a wrong id, not that request's answer.
   */
  receive(text: string, only?: Outgoing): Fault | undefined {
    this.#options.onWire?.('received', text)
    let fault: Fault | undefined
    if (OBJECT.test(text)) fault = this.#read(text, only)
    else if (BATCH.test(text)) {
      const { elements } = splitArray(text, text.indexOf('['))
      fault = elements.map((element) => this.#read(element, only)).find(Boolean)
    } else fault = this.#notJsonRpc(text)
    this.noise = fault ? this.noise + 1 : 0
    return fault
  }

  #find(id: unknown): Outgoing | undefined {
    // Some servers turn every id into a string.
    return typeof id === 'number' || typeof id === 'string' ? this.#waiting[Number(id)] : undefined
  }

  #read(text: string, only: Outgoing | undefined, whole = false): Fault | undefined {
    const cut = this.#listings > 0 && !whole ? cutEntries(text) : undefined
    const parsed = cut?.rest ?? text
    if (nestsDeeperThan(parsed, LIMITS.messageLevels)) {
      const fault = limitFault(`The server’s reply is nested over ${LIMITS.messageLevels} levels.`)
      return this.#unreadable(text, only, fault)
    }
    const plain = cut ? undefined : plainResult(text)
    const message = plain?.message ?? parseObject(parsed)
    if (!message) return this.#unreadable(text, only, this.#notJsonRpc(text))
    if (typeof message.method === 'string') return this.#hear(message.method, message)

    const request = this.#find(message.id)
    if (!request || (only && request !== only)) return this.#stray(message, text)
    if (cut && request.method !== 'tools/list') return this.#read(text, only, true)
    // A server's own log line may be JSON with an `id`.
    if (!('jsonrpc' in message || 'result' in message || 'error' in message)) {
      return this.#notJsonRpc(text)
    }
    this.forget(request)
    request.onReply(replyOf(message, { text, json: plain?.json, entries: cut?.entries }), request)
    return undefined
  }

  #hear(method: string, { id, params }: JsonObject): undefined {
    if (typeof id === 'string' || typeof id === 'number') this.listener.onRequest(id, method)
    else if (method !== 'notifications/progress') this.listener.onNotification(method)
    else if (isJsonObject(params)) {
      const progress = progressOf(params)
      if (progress) this.#find(params.progressToken)?.onProgress?.(progress)
    }
  }

  #unreadable(text: string, only: Outgoing | undefined, fault: Fault): Fault {
    const id = idAtEdges(text.slice(0, EDGE_CHARACTERS), text.slice(-EDGE_CHARACTERS))
    if (!only || only.id === id) this.fail(this.#find(id), fault)
    return fault
  }

  #notJsonRpc(text: string): Fault {
    if (this.#lastNoise && this.noise > DESCRIBED_NOISE) return this.#lastNoise
    this.#lastNoise = protocolFault(
      `The server’s reply is not JSON-RPC: ${quoted(text, this.#options.mask) || 'it is empty'}`,
      'Check that this is the address of an MCP server, and look at the wire log.',
    )
    return this.#lastNoise
  }

  #stray(message: JsonObject, text: string): Fault {
    if (!('jsonrpc' in message)) return this.#notJsonRpc(text)
    return protocolFault(
      `The server answered with the wrong id: ${quoted(text, this.#options.mask)}`,
    )
  }
}
