import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Database } from 'better-sqlite3'
import { isJsonObject, memberText, parseExact } from '../../../mcp/json.ts'
import { messageOf } from '../../../shared/errors.ts'
import { MODERN_REVISION } from '../../../shared/limits.ts'
import { Roster } from '../../engine/base/roster.ts'
import { explainStoreError } from '../../engine/base/store/errors.ts'
import type { Agents } from '../../engine/tenant/agents/agents.ts'
import type { AgentRecord } from '../../engine/tenant/agents/rows.ts'
import type { Body } from './body.ts'
import { type DirectRequest, type Era, idJsonOf } from './direct.ts'
import { errorMessage, INVALID_PARAMS, Reply, SERVER_ERROR } from './reply.ts'
import { MODERN_MEMBERS } from './results.ts'
import type { SdkHandler } from './sdk-handler.ts'
import {
  type AnsweringCall,
  answerCall,
  type InboundCall,
  type ToolCallDeps,
} from './tool-calls.ts'
import { type ToolListsDeps, ToolLists } from './tool-lists.ts'

export interface EndpointDeps extends ToolListsDeps, ToolCallDeps {
  db: Database
  agents: Agents
}

const LIST_CHANGED = '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}'

interface Pending {
  idJson: string
  era: Era
  session: string | undefined
  call: AnsweringCall
  /** Undefined when the SDK answers. */
  reply: Reply | undefined
  /** Whether a keep-alive round has passed since it began. */
  slow: boolean
}

/** The gateway as the holder of one token sees it: its streams and its running Calls. */
export class AgentEndpoint {
  readonly agent: AgentRecord
  readonly #tokenHash: string | null
  readonly #deps: () => EndpointDeps
  readonly #lists: ToolLists
  readonly #pending = new Roster<Pending>()
  /** GET streams, with their MCP session. */
  readonly #streams = new Map<Reply, string | undefined>()
  #sdk: Promise<SdkHandler> | undefined
  /** The list that this Agent's clients last knew of. */
  #known: object | undefined

  constructor(deps: () => EndpointDeps, agent: AgentRecord) {
    this.agent = agent
    this.#tokenHash = agent.tokenHash
    this.#deps = deps
    this.#lists = new ToolLists(deps())
  }

  get isRevoked(): boolean {
    return (
      this.agent.tokenHash !== this.#tokenHash ||
      this.#deps().agents.get(this.agent.id) !== this.agent
    )
  }

  call(
    req: IncomingMessage,
    res: ServerResponse,
    request: DirectRequest,
    body: Body,
    session: string | undefined,
  ): void {
    const { id, era, params } = request
    const idJson = idJsonOf(id, body.text, 'id')
    const reply = new Reply(res)
    const token = isJsonObject(params._meta) ? params._meta.progressToken : undefined
    const progressToken =
      typeof token === 'number' && !Number.isSafeInteger(token)
        ? JSON.rawJSON(idJsonOf(token, body.text, 'params', '_meta', 'progressToken'))
        : token
    const call = this.#start(idJson, reply, {
      agent: this.agent,
      era,
      session,
      traceparent: req.headers.traceparent?.toString(),
      params,
      paramsJson: memberText(body.text, 'params') ?? '{}',
      onProgress:
        progressToken === undefined
          ? undefined
          : (progress) =>
              reply.notify(
                JSON.stringify({
                  jsonrpc: '2.0',
                  method: 'notifications/progress',
                  params: { ...progress, progressToken },
                }),
              ),
    })
    // Before 2026-07-28 a client that goes away has not cancelled.
    if (era === 'modern') res.on('close', () => res.writableEnded || call.cancel())
    void call.answer.then((answer) => {
      if ('invalid' in answer) reply.end(errorMessage(idJson, INVALID_PARAMS, answer.invalid))
      else reply.endWithResult(idJson, answer.result)
    })
  }

  async list(res: ServerResponse, { id, era }: DirectRequest, body: Body): Promise<void> {
    const reply = new Reply(res)
    const idJson = idJsonOf(id, body.text, 'id')
    const members = era === 'modern' ? `${MODERN_MEMBERS}"ttlMs":0,"cacheScope":"private",` : ''
    try {
      const tools = await this.#list(era)
      reply.endWith([`{"jsonrpc":"2.0","id":${idJson},"result":{${members}"tools":`, tools, '}}'])
    } catch (error) {
      reply.end(
        errorMessage(
          idJson,
          SERVER_ERROR,
          `Toolwatch could not list the Tools. ${messageOf(explainStoreError(error, this.#deps().db.name))}`,
        ),
      )
    }
  }

  async viaSdk(
    req: IncomingMessage,
    res: ServerResponse,
    body: Body,
    session: string | undefined,
  ): Promise<void> {
    const exact = parseExact(body.text)
    const legacy = req.headers['mcp-protocol-version'] !== MODERN_REVISION
    for (const message of [exact].flat()) {
      if (!isJsonObject(message)) continue
      if (message.method === 'subscriptions/listen')
        this.#known ??= this.#lists.identity(this.agent)
      if (legacy && message.method === 'notifications/cancelled' && isJsonObject(message.params)) {
        this.#cancel(session, JSON.stringify(message.params.requestId))
      }
    }
    this.#sdk ??= import('./sdk-handler.ts').then(({ createSdkHandler }) =>
      createSdkHandler({
        list: (era) => this.#list(era),
        call: (id, call) =>
          this.#start(JSON.stringify(id), undefined, { ...call, agent: this.agent }),
      }),
    )
    await (await this.#sdk).handle(req, res, exact)
  }

  /** A legacy client's stream for `list_changed`. */
  openStream(res: ServerResponse, session: string | undefined, behind: boolean): void {
    const reply = new Reply(res)
    this.#known ??= this.#lists.identity(this.agent)
    this.#streams.set(reply, session)
    res.on('close', () => this.#streams.delete(reply))
    if (behind) reply.notify(LIST_CHANGED)
    else reply.keepAlive()
  }

  endSession(session: string): void {
    for (const [reply, owner] of this.#streams) if (owner === session) reply.end()
  }

  announceIfChanged(): void {
    if (!this.#known) return
    const current = this.#lists.identity(this.agent)
    if (current === this.#known) return
    this.#known = current
    // Once per session, on its newest stream.
    const newest = new Map([...this.#streams].map(([reply, session]) => [session ?? reply, reply]))
    for (const reply of newest.values()) reply.notify(LIST_CHANGED)
    void this.#sdk?.then((sdk) => sdk.announceChange())
  }

  /** Keeps clients from timing out on a stream, or on a Call that is long and silent. */
  keepAlive(): void {
    for (const reply of this.#streams.keys()) reply.keepAlive()
    for (const pending of this.#pending.all()) {
      if (pending.slow) pending.reply?.keepAlive()
      pending.slow = true
    }
  }

  /** Nothing more reaches the holder of a revoked token, not even the results of running Calls. */
  async revoke(): Promise<void> {
    const message =
      'The token was revoked during the Call. The Tool may have run: check its effect before retrying.'
    for (const { idJson, reply, call } of this.#pending.all()) {
      reply?.end(errorMessage(idJson, SERVER_ERROR, message))
      call.cancel()
    }
    await this.close()
  }

  async close(): Promise<void> {
    for (const reply of this.#streams.keys()) reply.end()
    await (await this.#sdk)?.close()
  }

  async #list(era: InboundCall['era']): Promise<Buffer> {
    const list = await this.#lists.list(this.agent, era)
    if (this.isRevoked) throw new Error('The token was revoked.')
    this.#known ??= this.#lists.identity(this.agent)
    return list
  }

  #start(idJson: string, reply: Reply | undefined, inbound: InboundCall): AnsweringCall {
    const call = answerCall(this.#deps(), this.#lists, inbound)
    const pending = { idJson, era: inbound.era, session: inbound.session, call, reply, slow: false }
    const place = this.#pending.add(pending)
    void call.answer.then(() => this.#pending.remove(place))
    return call
  }

  /** Clients without a session may share ids; then nobody's Call is cancelled on a guess. */
  #cancel(session: string | undefined, idJson: string): void {
    const [only, another] = this.#pending
      .all()
      .filter((one) => one.era === 'legacy' && one.session === session && one.idJson === idJson)
    if (!another) only?.call.cancel()
  }
}
