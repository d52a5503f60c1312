import type { Era } from '../../../../mcp/eras.ts'
import {
  isJsonObject,
  type JsonObject,
  memberText,
  membersOf,
  objectOf,
  parseExact,
} from '../../../../mcp/json.ts'
import type { Method } from '../../../../mcp/methods.ts'
import { type Questions, questionsIn } from '../../../../mcp/questions.ts'
import { type McpTaskState, mcpTaskStateOf, relatedTo } from '../../../../mcp/tasks.ts'
import { MINUTE, SECOND, timestamp } from '../../../../shared/time.ts'
import type { Cancel, Clock } from '../../base/clock.ts'
import { isCommand } from '../../tenant/sources/source.ts'
import type { Delivery, RequestInFlight, RequestSettings } from '../../upstream/types.ts'
import type { Lease } from '../upstreams/lease.ts'
import type { FollowedTask } from './client-ends.ts'

/** What a request needs of its lease. A session without an engine has only this much. */
export type Carrier = Pick<Lease, 'source' | 'upstream' | 'shared' | 'hold'>

const POLL_MS = { usual: SECOND, least: 10, most: MINUTE }
/** A server at a URL that cannot be reached this often in a row has lost the task. */
const MOST_FAILURES = 6

export const TASK_CANCELLED: Delivery = {
  kind: 'lost',
  reason: 'cancelled',
  detail: 'The MCP task was cancelled.',
}

/** What the exchange that became a task does for it. */
export interface TaskOwner {
  settings: Pick<RequestSettings, 'client' | 'listener' | 'callId'>
  /** Puts one round to the client, and gives its `inputResponses`. Undefined if it cannot answer. */
  answer(questions: Questions, withdrawn: AbortSignal): Promise<string | undefined>
  onNews(): void
  onEnd(delivery: Delivery): void
}

/** The task ran, so whatever hides its end leaves the Outcome unknown. */
function unfollowable(delivery: Exclude<Delivery, { kind: 'result' }>): Delivery {
  if (delivery.kind === 'lost') return delivery
  const cause = delivery.kind === 'rpc_error' ? delivery.message : delivery.detail
  const reason = delivery.kind === 'unsent' ? 'connection_lost' : 'invalid_response'
  return { kind: 'lost', reason, detail: `The MCP task could not be followed. ${cause}` }
}

function resultOf(json: string): Delivery {
  return { kind: 'result', value: objectOf(JSON.parse(json)), json }
}

/** How a modern task ended, from its last state. */
function endOf({ value, json }: Extract<Delivery, { kind: 'result' }>): Delivery | undefined {
  if (value.status === 'cancelled') return TASK_CANCELLED
  if (value.status === 'completed') return resultOf(memberText(json, 'result') ?? '{}')
  if (value.status !== 'failed') return undefined
  const { code, message = value.statusMessage, data } = objectOf(objectOf(parseExact(json)).error)
  return {
    kind: 'rpc_error',
    code: typeof code === 'number' ? code : 0,
    message: typeof message === 'string' ? message : 'The MCP task failed.',
    dataJson: JSON.stringify(data),
  }
}

/** Follows one MCP task to its end, in the server's era, whether or not its client does. */
export class TaskFollower implements FollowedTask {
  readonly id: string
  readonly announced: JsonObject
  state: McpTaskState
  readonly #era: Era
  readonly #lease: Carrier
  readonly #clock: Clock
  readonly #owner: TaskOwner
  /** A modern task's questions that were put to the client, by key. */
  readonly #asked = new Map<string, AbortController>()
  #awaitingResult: RequestInFlight | undefined
  #refreshing: Promise<void> | undefined
  #cancelTimer: Cancel | undefined
  #failures = 0
  #cancelRequested = false
  #stopped = false

  /** `created` is the result that announced the task. */
  constructor(created: JsonObject, lease: Carrier, clock: Clock, owner: TaskOwner) {
    this.#era = created.resultType === 'task' ? 'modern' : 'legacy'
    const task = this.#era === 'modern' ? created : objectOf(created.task)
    this.id = String(task.taskId)
    const { content, _meta } = created
    this.announced = {
      ...(content !== undefined && { content }),
      ...(isJsonObject(_meta) && { _meta }),
    }
    this.state = mcpTaskStateOf(task, timestamp(clock.now()))
    this.#lease = lease
    this.#clock = clock
    this.#owner = owner
    if (this.#era === 'modern') void this.refresh()
    else void this.#awaitResult()
  }

  refresh(): Promise<void> {
    if (this.#stopped) return Promise.resolve()
    return (this.#refreshing ??= this.#poll().finally(() => (this.#refreshing = undefined)))
  }

  requestCancel(): Promise<Delivery> {
    this.#cancelRequested = true
    return this.#request('tasks/cancel').delivery
  }

  /** The server has said where the task stands. */
  hear(task: JsonObject): void {
    this.state = mcpTaskStateOf(task, timestamp(this.#clock.now()))
    this.#owner.onNews()
  }

  /** With `cancels`, the server is told that nobody wants the result. */
  stop(cancels: boolean): void {
    if (this.#stopped) return
    this.#stopped = true
    this.#cancelTimer?.()
    this.#awaitingResult?.cancel()
    for (const asking of this.#asked.values()) asking.abort()
    if (cancels && !this.#cancelRequested && this.#lease.upstream.connected)
      void this.requestCancel()
  }

  #request(method: Method, members = ''): RequestInFlight {
    const paramsJson = `{${members}"taskId":${JSON.stringify(this.id)}}`
    const { settings } = this.#owner
    return this.#lease.upstream.request({ ...settings, method, paramsJson, idleMs: MINUTE })
  }

  #end(delivery: Delivery): void {
    if (this.#stopped) return
    this.stop(false)
    this.#owner.onEnd(delivery)
  }

  /** Reading a task changes nothing, so it is tried again. A command's tasks end with its process. */
  #failed(delivery: Exclude<Delivery, { kind: 'result' }>, again: () => unknown): void {
    const isFinal = delivery.kind === 'rpc_error' || isCommand(this.#lease.source)
    if (isFinal || ++this.#failures >= MOST_FAILURES) this.#end(unfollowable(delivery))
    else this.#cancelTimer = this.#clock.after(SECOND * 2 ** (this.#failures - 1), again)
  }

  /** A legacy server answers `tasks/result` when the task ends, and asks its questions meanwhile. */
  async #awaitResult(): Promise<void> {
    const flight = (this.#awaitingResult = this.#request('tasks/result'))
    flight.pause()
    const since = this.#clock.elapsed()
    const delivery = await flight.delivery
    if (this.#stopped) return
    // Proxies cut a response that stays silent, which says nothing against the task.
    if (this.#clock.elapsed() - since > POLL_MS.most / 2) this.#failures = 0
    if (delivery.kind === 'result') {
      const result = relatedTo(undefined, objectOf(parseExact(delivery.json)))
      return this.#end(resultOf(JSON.stringify(result)))
    }
    if (delivery.kind !== 'rpc_error') return this.#failed(delivery, () => this.#awaitResult())
    // The error is the Tool's own only if the task is known to have failed.
    await this.refresh()
    if (this.state.status === 'cancelled') this.#end(TASK_CANCELLED)
    else this.#end(this.state.status === 'failed' ? delivery : unfollowable(delivery))
  }

  async #poll(): Promise<void> {
    const isPolled = this.#era === 'modern'
    if (isPolled) this.#cancelTimer?.()
    const isGone = isCommand(this.#lease.source) && !this.#lease.upstream.connected
    const delivery: Delivery = isGone
      ? {
          kind: 'lost',
          reason: 'connection_lost',
          detail: 'The command ended during its MCP task.',
        }
      : await this.#request('tasks/get').delivery
    if (this.#stopped) return
    if (delivery.kind !== 'result') {
      return isPolled ? this.#failed(delivery, () => this.refresh()) : undefined
    }
    const before = this.state
    this.state = mcpTaskStateOf(delivery.value, timestamp(this.#clock.now()))
    if (!isPolled) return
    this.#failures = 0
    const end = endOf(delivery)
    if (end) return this.#end(end)
    this.#putQuestions(questionsIn(delivery.json))
    const { status, statusMessage, pollMs = POLL_MS.usual } = this.state
    if (status !== before.status || statusMessage !== before.statusMessage) this.#owner.onNews()
    const wait = Math.min(Math.max(pollMs, POLL_MS.least), POLL_MS.most)
    this.#cancelTimer = this.#clock.after(wait, () => void this.refresh())
  }

  /** Each poll repeats the open questions, and each is asked once. */
  #putQuestions(questions: Questions): void {
    for (const [key, asking] of this.#asked) {
      if (questions.has(key)) continue
      asking.abort()
      this.#asked.delete(key)
    }
    for (const [key, question] of questions) {
      if (this.#asked.has(key)) continue
      const asking = new AbortController()
      this.#asked.set(key, asking)
      void this.#answer(new Map([[key, question]]), asking.signal)
    }
  }

  async #answer(questions: Questions, withdrawn: AbortSignal): Promise<void> {
    const responses = await this.#owner.answer(questions, withdrawn)
    if (withdrawn.aborted) return
    if (responses === undefined) {
      void this.requestCancel()
      return this.#end(TASK_CANCELLED)
    }
    const update = this.#request('tasks/update', membersOf(`{"inputResponses":${responses}}`))
    // An answer that the server did not take is asked for again at the next poll.
    if ((await update.delivery).kind === 'result') return this.refresh()
    for (const key of questions.keys()) this.#asked.delete(key)
  }
}
