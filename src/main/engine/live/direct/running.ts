import { isJsonObject, type JsonObject, parseExact } from '../../../../mcp/json.ts'
import type { RpcNotification, RpcRequest } from '../../../../mcp/messages.ts'
import { type ClientAnswer, type Question, questionOf } from '../../../../mcp/questions.ts'
import { relatedTaskIn, relatedTo } from '../../../../mcp/tasks.ts'
import { systemClock } from '../../base/clock.ts'
import { progressOf } from '../../upstream/channel.ts'
import type { ServerListener } from '../../upstream/types.ts'
import type { Exchange } from '../relay/exchange.ts'
import { isAboutTask, QuestionTasks } from './question-tasks.ts'
import { cancelledAnswer } from './requester.ts'

interface Hearing {
  onToolsChanged: () => void
  onLog: (params: JsonObject) => void
}

/** The exchanges of a session with one client, who gets all that the server asks and says. */
export class Running implements ServerListener {
  readonly exchanges = new Set<Exchange>()
  readonly #hearing: Hearing
  readonly #rootsJson: string | undefined
  readonly #tasks = new QuestionTasks(systemClock)
  #questions = 0

  constructor(rootsJson: string | undefined, hearing: Hearing) {
    this.#rootsJson = rootsJson
    this.#hearing = hearing
  }

  async onRequest({ text, params }: RpcRequest, withdrawn: AbortSignal): Promise<ClientAnswer> {
    const asked = questionOf(parseExact(text))
    const question: Question = {
      ...asked,
      params: asked.params && relatedTo(undefined, asked.params),
    }
    if (isAboutTask(question)) return this.#tasks.serve(question)
    const taskId = relatedTaskIn(params)
    if (!isJsonObject(params.task)) return this.#ask(question, taskId, withdrawn)
    return this.#tasks.start((unwanted) =>
      this.#ask(question, taskId, unwanted).catch(() => cancelledAnswer(question)),
    )
  }

  onNotification(notification: RpcNotification): void {
    const { method, params } = notification
    if (method === 'notifications/tools/list_changed') this.#hearing.onToolsChanged()
    else if (method === 'notifications/message') this.#hearing.onLog(params)
    else if (method === 'notifications/tasks/status')
      this.#ofTask(params.taskId)?.task?.hear(params)
    else if (method === 'notifications/progress') {
      // Until a request has become an MCP task, its flight reports the progress.
      const exchange = [...this.exchanges].find(
        ({ task, flight }) => task && flight?.progressToken === params.progressToken,
      )
      const progress = progressOf(notification)
      if (progress) exchange?.request.wanted.onProgress?.(progress)
    }
  }

  async #ask(question: Question, taskId: unknown, withdrawn: AbortSignal): Promise<ClientAnswer> {
    const exchange = this.#ofTask(taskId) ?? [...this.exchanges].at(-1)
    const resultJson = question.method === 'roots/list' ? this.#rootsJson : undefined
    if (!exchange && resultJson) return { resultJson }
    // An MCP task that needs roots names itself. Without that, they are asked for in passing.
    const isInPassing = question.method === 'roots/list' && exchange?.task && taskId === undefined
    if (isInPassing) return resultJson ? { resultJson } : cancelledAnswer(question)
    if (!exchange?.carries(question)) return cancelledAnswer(question)
    const resume = exchange.flight?.pause()
    try {
      return await exchange.ask(`question_${++this.#questions}`, question, withdrawn)
    } finally {
      resume?.()
    }
  }

  #ofTask(id: unknown): Exchange | undefined {
    return [...this.exchanges].find(({ task }) => task && task.id === id)
  }
}
