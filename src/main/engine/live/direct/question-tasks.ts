import { LRUCache } from 'lru-cache'
import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { objectOf, parseExact } from '../../../../mcp/json.ts'
import type { ClientAnswer, Question } from '../../../../mcp/questions.ts'
import { hasEnded, mcpTaskIn, type McpTaskState, relatedTo } from '../../../../mcp/tasks.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { SECOND, timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'

interface QuestionTask {
  state: McpTaskState
  answer: Promise<ClientAnswer>
  asking: AbortController
}

const METHODS = new Set(['tasks/get', 'tasks/result', 'tasks/cancel'])

export function isAboutTask({ method }: Question): boolean {
  return METHODS.has(method)
}

function invalid(message: string): ClientAnswer {
  return { error: { code: ERROR_CODE.invalidParams, message } }
}

/** A legacy server may have its question run as an MCP task of the client's, which it then polls. */
export class QuestionTasks {
  readonly #clock: Clock
  readonly #tasks = new LRUCache<string, QuestionTask>({
    max: LIMITS.openQuestions,
    dispose: ({ asking }) => asking.abort(),
  })

  constructor(clock: Clock) {
    this.#clock = clock
  }

  start(ask: (withdrawn: AbortSignal) => Promise<ClientAnswer>): ClientAnswer {
    const id = crypto.randomUUID()
    const now = timestamp(this.#clock.now())
    const asking = new AbortController()
    const state = {
      status: 'working',
      statusMessage: undefined,
      createdAt: now,
      lastUpdatedAt: now,
      ttlMs: null,
      pollMs: SECOND,
    }
    const answer = ask(asking.signal).then((given) => {
      this.#end(state, 'error' in given ? 'failed' : 'completed')
      return given
    })
    this.#tasks.set(id, { state, answer, asking })
    return { resultJson: JSON.stringify({ task: mcpTaskIn('legacy', id, state) }) }
  }

  async serve({ method, params }: Question): Promise<ClientAnswer> {
    const id = String(params?.taskId)
    const task = this.#tasks.get(id)
    if (!task) return invalid('There is no such task.')
    if (method === 'tasks/result') {
      const answer = await task.answer
      if ('error' in answer) return answer
      return { resultJson: JSON.stringify(relatedTo(id, objectOf(parseExact(answer.resultJson)))) }
    }
    if (method === 'tasks/cancel') {
      if (hasEnded(task.state)) return invalid('The task has ended.')
      this.#end(task.state, 'cancelled')
      task.asking.abort()
    }
    return { resultJson: JSON.stringify(mcpTaskIn('legacy', id, task.state)) }
  }

  /** The server that asked has gone. */
  clear(): void {
    this.#tasks.clear()
  }

  #end(state: McpTaskState, status: string): void {
    if (hasEnded(state)) return
    Object.assign(state, { status, lastUpdatedAt: timestamp(this.#clock.now()) })
  }
}
