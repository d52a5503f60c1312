import { LRUCache } from 'lru-cache'
import { ERAS } from '../../../../mcp/eras.ts'
import { httpStatusOf } from '../../../../mcp/errors.ts'
import type { IdJson } from '../../../../mcp/messages.ts'
import { methodRow } from '../../../../mcp/methods.ts'
import { CHECK_FIRST } from '../../../../shared/explanations.ts'
import { KIB } from '../../../../shared/limits.ts'
import { Roster } from '../../../engine/base/roster.ts'
import type { RequestAnswer } from '../transport/responder.ts'
import { causeFor } from './causes.ts'
import { type Answering, type ClientRequest, isCall, serverError } from './client-request.ts'
import type { Conversation } from './conversation.ts'
import { ownFailure } from './results.ts'

const REMEMBERED_CHARACTERS = 64 * KIB

const REVOKED_CALL = `The token was revoked during the Call. ${CHECK_FIRST}`
const NO_ROOM = `The Call has ended, but its result was dropped, because too many earlier results are still unread. ${CHECK_FIRST}`

interface OpenRequest {
  request: ClientRequest
  answering: Answering
  /** Whether a keep-alive round has passed since it began. */
  slow: boolean
  answered: boolean
}

function keyOf({ key }: Conversation, id: IdJson): string {
  return `${key} ${id}`
}

function closingCancels({ era, responder }: ClientRequest): boolean {
  return ERAS[era].closingCancels && responder.closingCancels
}

export function respond(request: ClientRequest, given: RequestAnswer): void {
  const { message, era, responder } = request
  const answer =
    'error' in given
      ? { error: { ...given.error, message: causeFor(request, given.error.message) } }
      : given
  const status = 'error' in answer ? httpStatusOf(era, answer.error) : 200
  if (responder.answer(message.id, answer, status)) return
  // Only a huge id leaves no room for this sentence either.
  if (!responder.answer(message.id, ownFailure(NO_ROOM, era))) responder.abort()
}

function answerOnce(open: OpenRequest, answer: RequestAnswer): void {
  if (!open.answered) respond(open.request, answer)
  open.answered = true
}

/** One Agent's requests that have no answer yet. */
export class OpenRequests {
  /** Counts the cancellations that found no request. */
  missedCancellations = 0
  readonly #open = new Roster<OpenRequest>()
  /** Cancellations that may have come before their request, each with its place in that count. */
  readonly #missed = new LRUCache<string, number>({
    maxSize: REMEMBERED_CHARACTERS,
    sizeCalculation: (_, key) => key.length,
  })

  /** `missedBefore` is what `missedCancellations` was when the request began to arrive. */
  add(request: ClientRequest, answering: Answering, missedBefore: number): void {
    const { conversation, message, responder } = request
    const open = { request, answering, slow: false, answered: false }
    const place = this.#open.add(open)
    responder.footprint.enter()
    conversation.enter()
    void answering.answer.then((answer) => {
      this.#open.remove(place)
      answerOnce(open, answer)
      conversation.leave()
      responder.footprint.leave()
    })
    if (closingCancels(request)) {
      responder.footprint.onClose(() => open.answered || answering.cancel?.())
    } else if (missedBefore < this.missedCancellations) {
      const cancelledAt = this.#missed.get(keyOf(conversation, message.id)) ?? 0
      if (cancelledAt > missedBefore) answering.cancel?.()
    }
  }

  /** Clients without a session may share ids; then nobody's Call is cancelled on a guess. */
  cancel(conversation: Conversation, id: IdJson): void {
    const [only, another] = this.#open
      .all()
      .filter(
        ({ request }) =>
          !closingCancels(request) &&
          request.conversation === conversation &&
          request.message.id === id,
      )
    if (!only) this.#missed.set(keyOf(conversation, id), ++this.missedCancellations)
    else if (!another) only.answering.cancel?.()
  }

  /** Keeps clients from timing out on a request that is long and silent. */
  keepAlive(): void {
    for (const open of this.#open.all()) {
      if (open.slow) open.request.responder.keepAlive()
      open.slow = true
    }
  }

  /** Nothing more reaches the holder of a revoked token, not even the results of running Calls. */
  revoke(): void {
    for (const open of this.#open.all()) {
      // A stream of notifications ends with its own last words.
      if (methodRow(open.request.message.method)?.lasting) continue
      answerOnce(
        open,
        serverError(isCall(open.request.message) ? REVOKED_CALL : 'The token was revoked.'),
      )
      open.answering.cancel?.()
    }
  }
}
