import { hasTasksExtension, withTasksExtension } from '../../../../mcp/capabilities.ts'
import type { Era } from '../../../../mcp/eras.ts'
import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { type JsonObject, objectOf, parseExact } from '../../../../mcp/json.ts'
import { answersIn } from '../../../../mcp/questions.ts'
import { completedBy } from '../../../../mcp/results.ts'
import {
  hasEnded,
  mcpTaskIn,
  type McpTaskState,
  mcpTaskStateOf,
  relatedTaskIn,
  relatedTo,
} from '../../../../mcp/tasks.ts'
import { HOUR, timestamp } from '../../../../shared/time.ts'
import type { FollowedTask } from '../../../engine/live/relay/client-ends.ts'
import type { RequestAnswer, Responder } from '../transport/responder.ts'
import {
  type Answering,
  type ClientRequest,
  exactParams,
  invalidParams,
  type RequestHandler,
  serverError,
} from './client-request.ts'
import type { Conversation } from './conversation.ts'
import { OpenRounds } from './open-rounds.ts'
import { relayedError } from './results.ts'
import { speakerOf } from './server-info.ts'

/** The longest that an ended task's result can be fetched. */
const KEPT_MS = HOUR

const UNDECLARED: RequestAnswer = {
  error: {
    code: ERROR_CODE.missingCapability,
    message: 'This request needs the tasks extension among the client’s capabilities.',
    data: { requiredCapabilities: withTasksExtension({}) },
  },
}

interface TaskWork {
  /** Undefined when the server answered without a task of its own. */
  followed: FollowedTask | undefined
  rounds: OpenRounds
  cancel(): void
}

const ENDED: TaskWork = { followed: undefined, rounds: new OpenRounds(), cancel() {} }

function resultOf(members: JsonObject): RequestAnswer {
  return { result: JSON.stringify(members) }
}

/** An MCP task as its client sees it: under an id of ours, and ended only once its Outcome is recorded. */
export class ClientTask {
  readonly id: string
  readonly conversation: Conversation
  readonly era: Era
  /** The response of a legacy client's open `tasks/result`, which carries the task's questions. */
  awaitedOn: Responder | undefined
  /** When a request last named it, by the clock's `elapsed`. */
  askedAfterAt = 0
  #work: TaskWork
  readonly #ending = Promise.withResolvers<RequestAnswer>()
  readonly #fetching = Promise.withResolvers<void>()
  #end: { state: McpTaskState; members: JsonObject } | undefined

  constructor({ conversation, era }: ClientRequest, work: TaskWork) {
    this.conversation = conversation
    this.era = era
    this.#work = work
    this.id = conversation.endpoint.handles.issue(this)
  }

  /** Resolves once a client has been given its end. */
  get fetched(): Promise<void> {
    return this.#fetching.promise
  }

  /** The answer to the request that started it. */
  created(): RequestAnswer {
    const task = this.summary()
    const announced = this.#work.followed?.announced ?? {}
    const rest = relatedTaskIn(announced) === undefined ? announced : relatedTo(this.id, announced)
    if (this.era === 'legacy') return resultOf({ ...rest, task })
    return this.#modern({ ...rest, resultType: 'task', ...task })
  }

  summary(): JsonObject {
    return mcpTaskIn(this.era, this.id, this.#state())
  }

  finish(answer: RequestAnswer, wasCancelled: boolean): void {
    const result =
      'result' in answer ? objectOf(parseExact([answer.result].flat().join(''))) : undefined
    const hasFailed = !result || (this.era === 'legacy' && result.isError === true)
    const status = wasCancelled ? 'cancelled' : hasFailed ? 'failed' : 'completed'
    const last = this.#work.followed?.state ?? this.#state()
    const news = hasEnded(last) ? {} : { lastUpdatedAt: this.#now(), statusMessage: undefined }
    const ttlMs = last.ttlMs ?? KEPT_MS
    this.#end = {
      state: { ...last, ...news, status },
      members: wasCancelled ? {} : result ? { result } : answer,
    }
    const { handles, standing } = this.conversation.endpoint
    handles.keep(this.id, answer, standing.deps.clock.elapsed() + Math.min(ttlMs, KEPT_MS))
    if (wasCancelled) this.#ending.resolve(serverError('The MCP task was cancelled.'))
    else this.#ending.resolve(result ? resultOf(relatedTo(this.id, result)) : answer)
    this.announce()
    if (wasCancelled) this.#fetching.resolve()
    // It is kept for its answer, and the work would keep the whole request with it.
    this.#work = ENDED
  }

  cancel(): void {
    this.#work.cancel()
  }

  /** Tells a client that is listening where the task stands. */
  announce(): void {
    const { followed } = this.#work
    if (!this.#end && followed && hasEnded(followed.state)) return
    const { streams } = this.conversation
    if (this.era === 'legacy') {
      if (followed) streams.tell({ method: 'notifications/tasks/status', params: this.summary() })
      return
    }
    streams.tellSubscribers({ method: 'notifications/tasks', params: this.#details() }, (it) =>
      it.taskIds.includes(this.id),
    )
  }

  async get(): Promise<RequestAnswer> {
    const { followed } = this.#work
    if (!this.#end) await followed?.refresh()
    if (followed && hasEnded(followed.state)) await this.#ending.promise
    if (this.#end && this.era === 'modern') this.#fetching.resolve()
    return this.era === 'modern' ? this.#modern(this.#details()) : resultOf(this.summary())
  }

  awaitResult({ responder }: ClientRequest): Answering {
    const givenUp = Promise.withResolvers<RequestAnswer>()
    const cancel = (): void => givenUp.resolve(serverError('The request was cancelled.'))
    this.awaitedOn = responder
    void this.#ending.promise.then(() => this.#fetching.resolve())
    this.conversation.questions.flush(responder)
    responder.footprint.onClose(cancel)
    return { answer: Promise.race([this.#ending.promise, givenUp.promise]), cancel }
  }

  update(request: ClientRequest): RequestAnswer {
    this.#work.rounds.take(answersIn(exactParams(request)), 'update')
    return this.#modern()
  }

  async requestCancel(): Promise<RequestAnswer> {
    const { followed } = this.#work
    if (this.#end && this.era === 'legacy') return invalidParams('The MCP task has ended already.')
    const said = this.#end ? undefined : await followed?.requestCancel()
    if (said?.kind === 'rpc_error') return relayedError(this.era, { dataJson: undefined, ...said })
    // It may have ended first, and then its result stands.
    await followed?.refresh()
    if (followed?.state.status !== 'completed') this.cancel()
    await this.#ending.promise
    return this.era === 'modern' ? this.#modern() : resultOf(this.summary())
  }

  #modern(members?: JsonObject): RequestAnswer {
    return resultOf({ ...completedBy(speakerOf(this.conversation)), ...members })
  }

  #now(): string {
    return timestamp(this.conversation.endpoint.standing.deps.clock.now())
  }

  #state(): McpTaskState {
    if (this.#end) return this.#end.state
    const { followed, rounds } = this.#work
    const state = followed?.state ?? mcpTaskStateOf({}, this.#now())
    const isAsking = this.era === 'modern' ? !rounds.isEmpty : state.status === 'input_required'
    return { ...state, status: isAsking ? 'input_required' : 'working' }
  }

  /** In the modern era a task's state holds its questions, or its end. */
  #details(): JsonObject {
    const more = this.#end?.members ?? { inputRequests: this.#work.rounds.show() }
    return { ...this.summary(), ...more }
  }
}

/** A task is reached only by its Agent, at its endpoint and in its era. */
export function taskNamed(
  { conversation, era }: ClientRequest,
  id: unknown,
): ClientTask | undefined {
  const task = conversation.endpoint.handles.get(id)
  const isTheirs =
    task instanceof ClientTask && task.conversation.sourceId === conversation.sourceId
  return isTheirs && task.era === era ? task : undefined
}

export function ofTask(
  handle: (task: ClientTask, request: ClientRequest) => RequestAnswer | Answering,
): RequestHandler {
  return (request) => {
    if (request.era === 'modern' && !hasTasksExtension(request.profile.capabilities))
      return UNDECLARED
    const task = taskNamed(request, request.message.params.taskId)
    if (!task) return invalidParams('There is no such MCP task, or it has expired.')
    task.askedAfterAt = request.responder.footprint.clock.elapsed()
    return handle(task, request)
  }
}

export function listTasks({ conversation }: ClientRequest): RequestAnswer {
  const tasks = conversation.endpoint.handles
    .all()
    .flatMap((it) =>
      it instanceof ClientTask && it.conversation === conversation ? [it.summary()] : [],
    )
  return resultOf({ tasks })
}
