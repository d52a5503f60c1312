import { onOneLine } from '../../../../mcp/json.ts'
import type { ClientAnswer, Question } from '../../../../mcp/questions.ts'
import type { OpenQuestion } from '../../../../shared/contract/playground-session.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import { cancelledAnswer } from '../direct/requester.ts'
import type { Relay } from '../relay/relay.ts'
import { readObject } from './json-input.ts'

export interface OpenQuestionsDeps {
  clock: Clock
  events: Events
  masker: Masker
  relay: Relay
}

interface Waiting {
  source: SourceRecord
  view: OpenQuestion
  settle(answer: ClientAnswer): void
  cancel(): void
}

/** Only a form has a result that says no. The code is MCP's for a user who would not. */
function declined(method: string): ClientAnswer {
  if (method === 'elicitation/create') return { resultJson: '{"action":"decline"}' }
  return { error: { code: -1, message: 'The user rejected the request.' } }
}

/** The text of an answer that the user wrote, as it can be sent. */
export function readAnswer(json: string): string {
  readObject(json, 'The contents of an answer', '{"action": "accept", "content": {}}')
  return onOneLine(json.trim())
}

/** The questions that wait for the user. */
export class OpenQuestions {
  readonly #deps: OpenQuestionsDeps
  readonly #waiting = new Map<string, Waiting>()

  constructor(deps: OpenQuestionsDeps) {
    this.#deps = deps
  }

  of(source: SourceRecord): OpenQuestion[] {
    return [...this.#waiting.values()].filter((it) => it.source === source).map((it) => it.view)
  }

  /** It is cancelled in the end, since whoever was to answer may have closed the window. */
  put(
    source: SourceRecord,
    cause: Pick<OpenQuestion, 'run_id' | 'rival_run_ids'>,
    question: Question,
    withdrawn: AbortSignal,
  ): Promise<ClientAnswer> {
    const { clock, events, masker } = this.#deps
    const { method, params = {} } = question
    const cancelled = cancelledAnswer(question)
    if (withdrawn.aborted || this.of(source).length >= LIMITS.openQuestions)
      return Promise.resolve(cancelled)
    const { promise, resolve } = Promise.withResolvers<ClientAnswer>()
    const id = crypto.randomUUID()
    const cancel = (): void => settle(cancelled)
    const stopTimer = clock.deadline(LIMITS.roundMs, cancel)
    const settle = (answer: ClientAnswer): void => {
      stopTimer()
      withdrawn.removeEventListener('abort', cancel)
      this.#waiting.delete(id)
      events.changed('playground')
      resolve(answer)
    }
    withdrawn.addEventListener('abort', cancel)
    const params_json = masker.maskJson(JSON.stringify(params))
    const view = { id, ...cause, method, params_json, asked_at: timestamp(clock.now()) }
    this.#waiting.set(id, { source, view, settle, cancel })
    events.changed('playground')
    return promise
  }

  cancelThoseOfRuns(source: SourceRecord): void {
    for (const waiting of this.#waiting.values()) {
      if (waiting.source === source && waiting.view.run_id !== null) waiting.cancel()
    }
  }

  /** An answer that cannot be sent leaves the question open. */
  answer(id: string, resultJson: string | null): void {
    const waiting = this.#waiting.get(id)
    if (!waiting) throw new ToolwatchError('not_found', 'The server no longer waits for this.')
    if (resultJson === null) return waiting.settle(declined(waiting.view.method))
    const answer = { resultJson: readAnswer(resultJson) }
    if (this.#deps.relay.safety.stops(resultJson, waiting.source)) {
      const message = 'The answer holds a secret that is not this server’s. Take it out, then send.'
      throw new ToolwatchError('invalid_input', message)
    }
    waiting.settle(answer)
  }
}
