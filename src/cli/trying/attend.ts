import { setTimeout as pause } from 'node:timers/promises'
import type { Question } from '../../mcp/questions.ts'
import { SECOND } from '../../shared/time.ts'
import { canAsk } from '../ask.ts'
import { STOP_SIGNALS } from '../engine.ts'
import { note, wantsJson } from '../output.ts'
import { type Relabel, withProgress } from '../progress.ts'
import type { Attendant, Tried } from './types.ts'

/** Many servers ask for roots in passing, and give their result without waiting for them. */
const ROOTS_PATIENCE_MS = 300

async function unanswered(question: Question): Promise<undefined> {
  if (wantsJson() || question.method === 'roots/list') return undefined
  const { questionView } = await import('./questions/view.ts')
  note(questionView(question))
  note('No --answer was left, so the question was cancelled.')
  return undefined
}

function attendantOf(
  label: string,
  relabel: Relabel,
  cancelled: AbortSignal,
  over: AbortSignal,
): Attendant {
  let shown = label
  let asking = 0
  let inTurn: Promise<unknown> = Promise.resolve()
  let roots: string | undefined
  async function put(question: Question, withdrawn: AbortSignal): Promise<string | undefined> {
    if (!canAsk()) return unanswered(question)
    const { askPerson } = await import('./questions/ask.ts')
    if (question.method !== 'roots/list') return askPerson(question, withdrawn)
    await pause(ROOTS_PATIENCE_MS, undefined, { signal: withdrawn }).catch(() => {})
    return (roots ??= await askPerson(question, withdrawn))
  }
  function show(news: string): void {
    shown = `${label}: ${news}`
    if (asking === 0) relabel(shown)
  }
  return {
    cancelled,
    onStatus: show,
    onProgress: ({ progress, total, message = '' }) =>
      show(`${total === undefined ? progress : `${progress} of ${total}`} ${message}`),
    ask(question, withdrawn) {
      asking++
      relabel(undefined)
      // A server may ask several things at once, and there is one keyboard.
      const answer = inTurn.then(() => put(question, AbortSignal.any([withdrawn, cancelled, over])))
      inTurn = answer.finally(() => --asking === 0 && relabel(shown))
      return answer
    },
  }
}

/** Runs one request with a spinner, asks its questions on a terminal, and lets Ctrl-C cancel it. */
export async function attended<Result extends Tried>(
  label: string,
  run: (attendant: Attendant) => Promise<Result>,
): Promise<Result> {
  const cancelling = new AbortController()
  // A server may give its result while a question is still open.
  const over = new AbortController()
  const stopListening = (): void => STOP_SIGNALS.forEach((signal) => process.off(signal, cancel))
  function cancel(): void {
    cancelling.abort()
    // A launcher may deliver one Ctrl-C twice. A later one ends the command itself.
    setTimeout(stopListening, SECOND).unref()
  }
  for (const signal of STOP_SIGNALS) process.on(signal, cancel)
  const tried = await withProgress(label, (relabel) =>
    run(attendantOf(label, relabel, cancelling.signal, over.signal)).finally(() => over.abort()),
  ).finally(stopListening)
  const isGivenUp = cancelling.signal.aborted && tried.reason === 'not_continued'
  return isGivenUp ? { ...tried, error: 'It was cancelled while its question was open.' } : tried
}
