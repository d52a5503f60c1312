import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { memberText } from '../../../../mcp/json.ts'
import { methodRow } from '../../../../mcp/methods.ts'
import {
  canBeContinued,
  type ClientAnswer,
  type ClientAnswers,
  inputResponseOf,
  type Question,
  type Questions,
  questionsIn,
} from '../../../../mcp/questions.ts'
import { resultKind } from '../../../../mcp/results.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { SECOND } from '../../../../shared/time.ts'
import type { Cancel, Clock } from '../../base/clock.ts'
import { answerOfNobody } from '../../upstream/capabilities.ts'
import type {
  Delivery,
  RequestInFlight,
  UpstreamCall,
  UpstreamRequest,
} from '../../upstream/types.ts'
import type { ClientSession } from '../sessions/client-sessions.ts'
import type { Lease } from '../upstreams/lease.ts'
import type { Requester } from './client-ends.ts'
import type { SafetyCheck } from './safety.ts'
import { TASK_CANCELLED, TaskFollower } from './task-follower.ts'

/** A Delivery, or that a server which was not waiting never got the answers that it asked for. */
export type ExchangeEnd = Delivery | { kind: 'not_continued'; detail?: string }

export interface ExchangeRequest {
  /** Undefined, like `requester`, for the Playground. */
  session: ClientSession | undefined
  requester: Requester | undefined
  wanted: UpstreamCall | UpstreamRequest
  /** Records a question. The returned function takes its answer, or undefined if none came. */
  onQuestion?: (question: Question) => (answerJson: string | undefined) => void
}

/** Rounds that need nobody's answer follow at once this often, and then a second apart. */
const QUICK_ROUNDS = 8

export const SECRET_IN_ANSWER: ClientAnswer = {
  error: {
    code: ERROR_CODE.server,
    message:
      'Toolwatch did not send the answer, because it holds a secret that is not this server’s.',
  },
}

function textOf(answer: ClientAnswer): string {
  if ('resultJson' in answer) return answer.resultJson
  return `{"error":${typeof answer.error === 'string' ? answer.error : JSON.stringify(answer.error)}}`
}

/** An answer goes to a server like any arguments, so it passes the same check. */
export function isUnsafe(answer: ClientAnswer, lease: Lease, safety: SafetyCheck): boolean {
  return safety.stops(textOf(answer), lease.source)
}

/** One request of a client's, through all its rounds and its MCP task, to its one end. */
export class Exchange {
  readonly ended: Promise<ExchangeEnd>
  readonly request: ExchangeRequest
  flight: RequestInFlight | undefined
  task: TaskFollower | undefined
  /** How many of its questions await the client. */
  asking = 0
  /** Called once `task` is set, and its requester knows. */
  onTask: ((task: TaskFollower) => void) | undefined
  readonly #lease: Lease
  readonly #deps: { clock: Clock; safety: SafetyCheck }
  readonly #onEnd: (end: ExchangeEnd) => void
  readonly #resolve: (end: ExchangeEnd) => void
  /** Made at the first question or task: most exchanges have neither. */
  #long: { over: AbortController; release: () => void } | undefined
  #betweenRounds = false
  #rounds = 0
  /** By the clock's `elapsed`, and moved on by the time spent waiting for the client. */
  #startedAt = 0
  #cancelTimer: Cancel | undefined
  #isOver = false

  constructor(
    request: ExchangeRequest,
    lease: Lease,
    deps: { clock: Clock; safety: SafetyCheck },
    onEnd: (end: ExchangeEnd) => void,
  ) {
    const { promise, resolve } = Promise.withResolvers<ExchangeEnd>()
    this.ended = promise
    this.request = request
    this.#resolve = resolve
    this.#lease = lease
    this.#deps = deps
    this.#onEnd = onEnd
  }

  /** Whether the server may have it by now. */
  get sent(): boolean {
    return this.#rounds > 0 || this.task !== undefined || (this.flight?.sent ?? false)
  }

  send(wanted = this.request.wanted): void {
    if (this.#isOver) return
    const { upstream } = this.#lease
    this.#betweenRounds = false
    this.flight = 'method' in wanted ? upstream.request(wanted) : upstream.call(wanted)
    void this.flight.delivery.then((delivery) => this.#take(delivery))
  }

  cancel(): void {
    if (this.task) {
      this.task.stop(true)
      this.#end(TASK_CANCELLED)
    } else if (this.#betweenRounds) this.#end({ kind: 'not_continued' })
    else if (this.flight) this.flight.cancel()
    else this.#end({ kind: 'unsent', reason: 'cancelled', detail: 'The Call was cancelled.' })
  }

  /** Toolwatch is stopping, or has ended the server's process. A request under way sees that itself. */
  interrupt(): void {
    const detail = 'Toolwatch closed its connection to the server.'
    if (this.task || this.#betweenRounds) this.#end({ kind: 'lost', reason: 'interrupted', detail })
    else this.cancel()
  }

  /** Puts a waiting server's question to the client, and again if the client passes over it. */
  async ask(key: string, question: Question, withdrawn: AbortSignal): Promise<ClientAnswer> {
    for (;;) {
      const answer = (await this.#put(new Map([[key, question]]), withdrawn)).get(key)
      if (answer) return answer
    }
  }

  #goLong(): AbortSignal {
    this.#long ??= { over: new AbortController(), release: this.#lease.hold() }
    return this.#long.over.signal
  }

  /** One recorded round. It rejects once the server or the exchange no longer wants the answers. */
  async #put(questions: Questions, withdrawn: AbortSignal | undefined): Promise<ClientAnswers> {
    const { requester, session, onQuestion } = this.request
    const over = this.#goLong()
    const signal = withdrawn ? AbortSignal.any([over, withdrawn]) : over
    signal.throwIfAborted()
    const records = new Map([...questions].map(([key, it]) => [key, onQuestion?.(it)]))
    const asked = Promise.withResolvers<ClientAnswers>()
    const giveUp = (): void => {
      for (const record of records.values()) record?.(undefined)
      asked.reject(new Error('The question was withdrawn.'))
    }
    signal.addEventListener('abort', giveUp)
    if (requester) void requester.ask(questions, signal).then(asked.resolve)
    else asked.resolve(new Map([...questions].map(([key, it]) => [key, answerOfNobody(it.method)])))
    this.asking++
    if (session?.ended) this.cancel()
    try {
      const answers = new Map(await asked.promise)
      for (const [key, answer] of answers) {
        if (isUnsafe(answer, this.#lease, this.#deps.safety)) answers.set(key, SECRET_IN_ANSWER)
      }
      for (const [key, record] of records) {
        const answer = answers.get(key)
        record?.(answer && textOf(answer))
      }
      return answers
    } finally {
      this.asking--
      signal.removeEventListener('abort', giveUp)
    }
  }

  /** A round for a modern server, as `inputResponses`. Undefined if it cannot be answered. */
  async #responses(questions: Questions, withdrawn?: AbortSignal): Promise<string | undefined> {
    const answers = await this.#put(questions, withdrawn).catch(() => undefined)
    if (!answers) return undefined
    const members: string[] = []
    for (const [key, question] of questions) {
      const answer = answers.get(key)
      const response = answer && inputResponseOf(question, answer)
      if (response !== undefined) members.push(`${JSON.stringify(key)}:${response}`)
      else if (answer) return undefined
    }
    return `{${members.join()}}`
  }

  #take(delivery: Delivery): void {
    const { wanted } = this.request
    const recordedAs = 'method' in wanted ? methodRow(wanted.method)?.recordedAs : 'call'
    if (delivery.kind === 'unsent' && this.#rounds > 0) {
      return this.#end({ kind: 'not_continued', detail: delivery.detail })
    }
    if (delivery.kind !== 'result' || !recordedAs) return this.#end(delivery)
    const kind = resultKind(delivery.value)
    if (kind === 'input_required' && canBeContinued(delivery.value))
      void this.#continue(delivery.json)
    else if (kind === 'task' && recordedAs === 'call') this.#follow(delivery)
    else this.#end(delivery)
  }

  async #continue(resultJson: string): Promise<void> {
    const { clock } = this.#deps
    const { requester, wanted } = this.request
    const questions = questionsIn(resultJson)
    const askedAt = clock.elapsed()
    if (this.#rounds++ === 0) this.#startedAt = askedAt
    this.#betweenRounds = true
    const isUnattended = !requester || questions.size === 0
    if (!requester && questions.size > 0 && this.#rounds > QUICK_ROUNDS) return this.cancel()
    if (askedAt - this.#startedAt > LIMITS.callTotalMs) {
      return this.#end({
        kind: 'not_continued',
        detail: 'The server kept asking to be called again.',
      })
    }
    this.#cancelTimer = clock.after(LIMITS.roundMs, () => this.cancel())
    const responses = await this.#responses(questions)
    this.#cancelTimer()
    if (responses === undefined) {
      return this.#end({ kind: 'not_continued', detail: 'The question could not be answered.' })
    }
    this.#startedAt += clock.elapsed() - askedAt
    const state = memberText(resultJson, 'requestState')
    const inputs =
      (questions.size > 0 ? `"inputResponses":${responses},` : '') +
      (state?.startsWith('"') ? `"requestState":${state},` : '')
    const next = (): void => this.send({ ...wanted, inputs })
    if (isUnattended && this.#rounds > QUICK_ROUNDS) this.#cancelTimer = clock.after(SECOND, next)
    else next()
  }

  #follow({ value }: Extract<Delivery, { kind: 'result' }>): void {
    const { requester, wanted } = this.request
    this.#goLong()
    const task: TaskFollower = new TaskFollower(value, this.#lease, this.#deps.clock, {
      settings: { client: wanted.client, listener: wanted.listener },
      answer: (questions, withdrawn) => this.#responses(questions, withdrawn),
      onNews: () => requester?.onTask(task),
      onEnd: (delivery) => this.#end(delivery),
    })
    this.task = task
    requester?.onTask(task)
    this.onTask?.(task)
  }

  #end(given: ExchangeEnd): void {
    if (this.#isOver) return
    this.#isOver = true
    // A session's process ends with it, which is the client's doing.
    const isClients =
      given.kind === 'lost' && given.reason === 'interrupted' && this.request.session?.ended
    const end: ExchangeEnd = isClients
      ? { kind: 'lost', reason: 'cancelled', detail: 'The client’s session ended.' }
      : given
    this.#cancelTimer?.()
    this.task?.stop(false)
    // A server that answered may still want the answer, for another request of the same client.
    if (end.kind !== 'result' && end.kind !== 'rpc_error') this.#long?.over.abort()
    this.#long?.release()
    this.#onEnd(end)
    this.#resolve(end)
  }
}
