import { LRUCache } from 'lru-cache'
import type { ClientProfile } from '../../../../mcp/capabilities.ts'
import { eraOf } from '../../../../mcp/eras.ts'
import { METHOD_NOT_FOUND } from '../../../../mcp/errors.ts'
import { type JsonObject, parseExact } from '../../../../mcp/json.ts'
import { isLoggedAt } from '../../../../mcp/logs.ts'
import type { RpcNotification, RpcRequest } from '../../../../mcp/messages.ts'
import { methodRow, QUESTION_CAPABILITIES } from '../../../../mcp/methods.ts'
import {
  type ClientAnswer,
  fitsInputRequest,
  type Question,
  questionOf,
} from '../../../../mcp/questions.ts'
import { relatedTo } from '../../../../mcp/tasks.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import type { Clock } from '../../base/clock.ts'
import { sourceRefusal } from '../../tenant/offers/facts.ts'
import { progressOf } from '../../upstream/channel.ts'
import type { ServerListener } from '../../upstream/types.ts'
import { type ClientSession, isPlayground, mayBeAsked } from '../sessions/client-sessions.ts'
import type { Lease } from '../upstreams/lease.ts'
import { NO_LONGER_ALLOWED, safeAnswer } from './answers.ts'
import { Causes } from './causes.ts'
import type { News, SessionEnd } from './client-ends.ts'
import { Exchange, type ExchangeRequest } from './exchange.ts'
import type { SafetyCheck } from './safety.ts'
import { Subscriptions } from './subscriptions.ts'

export interface LinkDeps {
  clock: Clock
  safety: SafetyCheck
  endOf(session: ClientSession): SessionEnd | undefined
}

/** A question outside any request, which waits for a modern client's next one. */
interface WaitingQuestion {
  question: Question
  withdrawn: AbortSignal
  resolve: (answer: ClientAnswer) => void
}

const REMEMBERED_STATUSES = 16

function declined({ method }: Question): Promise<ClientAnswer> {
  const isForm = method === 'elicitation/create'
  return Promise.resolve(
    isForm ? { resultJson: '{"action":"decline"}' } : { error: METHOD_NOT_FOUND },
  )
}

function exactly({ text }: RpcRequest | RpcNotification): Question & News {
  return questionOf(parseExact(text))
}

/** What runs on one lease, and to whom each thing that its server asks or says belongs. */
export class Link implements ServerListener {
  readonly subscriptions: Subscriptions
  readonly #lease: Lease
  readonly #deps: LinkDeps
  readonly #running: Causes
  readonly #waiting = new Set<WaitingQuestion>()
  /** The last status of each MCP task that no request has been answered with yet. */
  #earlyStatuses: LRUCache<string, JsonObject> | undefined
  /** What a legacy server was told in its handshake. */
  #told: JsonObject | undefined
  #questions = 0

  constructor(lease: Lease, deps: LinkDeps) {
    const { source, upstream } = lease
    this.#lease = lease
    this.#deps = deps
    this.#running = new Causes(lease.shared, deps.clock)
    this.subscriptions = new Subscriptions(upstream, deps.clock, {
      uris: () =>
        new Set(
          lease.audience.flatMap((it) => [...(deps.endOf(it)?.subscriptionsAt(source) ?? [])]),
        ),
      onUpdate: (notification) => this.onNotification(notification),
    })
    void lease.ended.then(() => {
      this.subscriptions.stop()
      for (const exchange of this.#running.all()) exchange.interrupt()
    })
  }

  /** The lease has shaken hands, perhaps with a new process. */
  onOpen(): void {
    const { client, upstream } = this.#lease
    const isLegacy = eraOf(upstream.greeting?.revision ?? '') === 'legacy'
    this.#told = isLegacy ? client?.capabilities : undefined
    void this.subscriptions.settle()
  }

  /** What the server was told, if that keeps it from asking questions that this client can answer. */
  toldLessThan({ capabilities }: ClientProfile): JsonObject | undefined {
    const told = this.#told
    if (!told || told === capabilities) return undefined
    return QUESTION_CAPABILITIES.some((name) => capabilities[name] && !told[name])
      ? told
      : undefined
  }

  start(request: ExchangeRequest): Exchange {
    const exchange: Exchange = new Exchange(request, this.#lease, this.#deps, (end) =>
      this.#running.remove(place, request, end),
    )
    const place = this.#running.add(exchange)
    request.wanted.listener = {
      onRequest: (asked, withdrawn) => {
        if (!exchange.isOver) return this.#ask(exactly(asked), withdrawn, exchange)
        // It came after the result. On a shared server it is still no other client's.
        return this.#lease.shared ? declined(exactly(asked)) : undefined
      },
      onNotification: (notification) => this.#hear(notification, exchange),
    }
    const ready = this.#readiness(exchange)
    if (ready) void ready.then(() => exchange.send())
    else exchange.send()
    return exchange
  }

  /** Nobody is left to answer this session's questions, or to want its subscriptions. */
  leave(session: ClientSession): void {
    for (const exchange of this.#running.all()) {
      if (exchange.request.session === session && exchange.asking > 0) exchange.cancel()
    }
    void this.subscriptions.settle()
  }

  /** A question that came on no request's own stream. */
  onRequest(request: RpcRequest, withdrawn: AbortSignal): Promise<ClientAnswer> | undefined {
    const question = exactly(request)
    const candidates = this.#running.candidates(request.params)
    return candidates ? this.#askAmong(candidates, question, withdrawn) : declined(question)
  }

  onNotification(notification: RpcNotification): void {
    this.#hear(notification, undefined)
  }

  /** Undefined if the request can leave at once. */
  #readiness(exchange: Exchange): Promise<unknown> | undefined {
    const { session, requester } = exchange.request
    // The Playground sets its level by itself. Over HTTP, a request could overtake that.
    if (isPlayground(session)) return this.subscriptions.settingLevel
    const level = requester.logLevel
    const isReady = this.#waiting.size === 0 && !(level && this.subscriptions.lacksLevel(level))
    return isReady ? undefined : this.#prepare(exchange, level)
  }

  /** What the client owes the server, and the server the client, before a request is sent. */
  async #prepare(exchange: Exchange, level: string | undefined): Promise<void> {
    const { upstream } = this.#lease
    // If the server cannot be reached, the request itself finds out why.
    const greeting = await upstream.greet().catch(() => undefined)
    if (greeting && level && this.subscriptions.lacksLevel(level)) {
      await this.subscriptions.setLevel(level)
    }
    const taken = [...this.#waiting].filter(({ question }) => exchange.carries(question))
    await Promise.all(taken.map((waiting) => this.#carry(waiting, exchange)))
  }

  #carry(waiting: WaitingQuestion, exchange: Exchange): Promise<void> {
    const { question, withdrawn, resolve } = waiting
    this.#waiting.delete(waiting)
    return this.#ask(question, withdrawn, exchange).then(resolve, () => this.#keep(waiting))
  }

  /** A request that is on its way out counts as the next one: the server may hold it for the answer. */
  #keep(waiting: WaitingQuestion): void {
    if (waiting.withdrawn.aborted) return
    const exchange = this.#running
      .all()
      .find((it) => it.asking < LIMITS.openQuestions && it.carries(waiting.question))
    if (exchange) void this.#carry(waiting, exchange)
    else this.#waiting.add(waiting)
  }

  /** Over stdio nothing says which of a session's requests asks, and any can carry the question. */
  #askAmong(
    candidates: Exchange[],
    question: Question,
    withdrawn: AbortSignal,
  ): Promise<ClientAnswer> | undefined {
    const able = candidates.filter((it) => it.carries(question))
    const recorded = able.filter(({ request }) => request.onQuestion)
    const exchange = recorded.find(({ asking }) => asking === 0) ?? recorded[0] ?? able[0]
    if (!exchange) return this.#askHolder(question, withdrawn)
    return this.#ask(question, withdrawn, exchange, candidates).catch((error: unknown) => {
      // The request that carried it was given up, and may not have been the one that caused it.
      const others = candidates.filter(({ isOver }) => !isOver)
      const isStillWanted = others.length > 0 || question.method === 'roots/list'
      if (withdrawn.aborted || !exchange.isOver || !isStillWanted) throw error
      return this.#askAmong(others, question, withdrawn) ?? declined(question)
    })
  }

  #askHolder(question: Question, withdrawn: AbortSignal): Promise<ClientAnswer> | undefined {
    const { audience, shared, source } = this.#lease
    const [session] = audience
    if (!session) return undefined
    const isOffered = session.source !== undefined || methodRow(question.method) !== undefined
    return shared || !isOffered || sourceRefusal(session.agent, source)
      ? declined(question)
      : this.#askSession(session, question, withdrawn)
  }

  /** No time limit runs on the requests that may be waiting for the answer. */
  async #ask(
    asked: Question,
    withdrawn: AbortSignal,
    exchange: Exchange,
    held = [exchange],
  ): Promise<ClientAnswer> {
    const { session } = exchange.request
    const question = { ...asked, params: asked.params && relatedTo(undefined, asked.params) }
    if (!exchange.carries(question)) return { error: METHOD_NOT_FOUND }
    this.#running.noteVisit(question.params ?? {}, session)
    const rivals = held.flatMap(({ request }) =>
      request !== exchange.request && request.onQuestion ? request.requester : [],
    )
    const resumes = held.map(({ flight }) => flight?.pause())
    try {
      return await exchange.ask(`question_${++this.#questions}`, question, withdrawn, rivals)
    } finally {
      for (const resume of resumes) resume?.()
    }
  }

  async #askSession(
    session: ClientSession,
    question: Question,
    withdrawn: AbortSignal,
  ): Promise<ClientAnswer> {
    if (!mayBeAsked(session, question.method)) return { error: METHOD_NOT_FOUND }
    const asking = this.#deps.endOf(session)?.ask(question, withdrawn)
    if (asking) {
      const answer = await asking
      const { source } = this.#lease
      if (sourceRefusal(session.agent, source)) return NO_LONGER_ALLOWED
      return safeAnswer(answer, source, this.#deps.safety)
    }
    if (!fitsInputRequest(question, session.profile.capabilities))
      return { error: METHOD_NOT_FOUND }
    return new Promise((resolve) => {
      const waiting = { question, withdrawn, resolve }
      this.#keep(waiting)
      withdrawn.addEventListener('abort', () => this.#waiting.delete(waiting))
    })
  }

  #hear(notification: RpcNotification, during: Exchange | undefined): void {
    const { method, params } = notification
    const row = methodRow(method)
    if (method === 'notifications/progress') {
      if (!during) this.#hearTaskProgress(notification)
    } else if (method === 'notifications/tasks/status') {
      this.#hearTaskStatus(params)
    } else if (method === 'notifications/elicitation/complete' && this.#lease.shared) {
      const session = this.#running.visitorOf(params)
      this.#tell(session ? [session] : [], exactly(notification))
    } else if (!row || row.capability === 'logging') this.#hearOwn(notification, during)
    else if (row.capability || method === 'notifications/elicitation/complete') {
      this.#tell(this.#lease.audience, exactly(notification))
    }
  }

  /** A server may speak of a task before its answer that creates the task has been read. */
  #hearTaskStatus(status: JsonObject): void {
    const running = this.#running.all()
    const found = running.find(({ task }) => task && task.id === status.taskId)
    if (found) return found.task?.hear(status)
    const early = (this.#earlyStatuses ??= new LRUCache({ max: REMEMBERED_STATUSES }))
    early.set(String(status.taskId), status)
    for (const exchange of running) {
      exchange.onTask ??= (task) => {
        const kept = early.get(task.id)
        if (kept && early.delete(task.id)) task.hear(kept)
      }
    }
  }

  #hearTaskProgress(notification: RpcNotification): void {
    const { progressToken } = notification.params
    const found = this.#running
      .all()
      .find((it) => it.task && it.flight?.progressToken === progressToken)
    const progress = progressOf(notification)
    if (progress) found?.request.wanted.onProgress?.(progress)
  }

  /** A log or an unknown notification may tell of one client's work, so only that client gets it. */
  #hearOwn(notification: RpcNotification, during: Exchange | undefined): void {
    const { method, params } = notification
    const candidates = during ? [during] : this.#running.candidates(params)
    const news = exactly(notification)
    news.params &&= relatedTo(undefined, news.params)
    const wants = ({ request: { requester } }: Exchange): boolean =>
      methodRow(method) === undefined ||
      (requester.logLevel !== undefined && isLoggedAt(requester.logLevel, params.level))
    const exchange = candidates?.find(wants) ?? candidates?.[0]
    if (exchange) exchange.request.requester.tell(news)
    else if (!this.#lease.shared) this.#tell(this.#lease.audience, news)
  }

  #tell(sessions: Iterable<ClientSession>, news: News): void {
    for (const session of sessions) this.#deps.endOf(session)?.tell(this.#lease.source, news)
  }
}
