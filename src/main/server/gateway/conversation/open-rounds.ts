import type { JsonObject } from '../../../../mcp/json.ts'
import { type ClientAnswers, questionIn, type Questions } from '../../../../mcp/questions.ts'

interface OpenRound {
  questions: Questions
  /** Whether the client has been sent it. */
  shown: boolean
  resolve(answers: ClientAnswers): void
}

/** The rounds of one request that wait for a modern client to come back with its answers. */
export class OpenRounds {
  readonly #rounds = new Set<OpenRound>()

  get isEmpty(): boolean {
    return this.#rounds.size === 0
  }

  add(questions: Questions, withdrawn: AbortSignal): Promise<ClientAnswers> {
    return new Promise((resolve) => {
      const round = { questions, shown: false, resolve }
      this.#rounds.add(round)
      withdrawn.addEventListener('abort', () => this.#rounds.delete(round))
    })
  }

  /** The `inputRequests` to send. Undefined when the rounds ask only to be continued. */
  show(): JsonObject | undefined {
    const entries = [...this.#rounds].flatMap((round) => {
      round.shown = true
      return [...round.questions].map(([key, it]) => [key, questionIn('modern', it)] as const)
    })
    return entries.length > 0 ? Object.fromEntries(entries) : undefined
  }

  /** A repeated request ends every round that was shown. An update ends those that it answers. */
  take(answers: ClientAnswers, form: 'repeated' | 'update'): void {
    for (const round of this.#rounds) {
      const own = new Map([...answers].filter(([key]) => round.questions.has(key)))
      if (form === 'repeated' ? !round.shown : own.size === 0) continue
      this.#rounds.delete(round)
      round.resolve(own)
    }
  }
}
