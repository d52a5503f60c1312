import { type Era, eraOf } from '../../../../../mcp/eras.ts'
import type { JsonObject } from '../../../../../mcp/json.ts'
import { requestMessage } from '../../../../../mcp/messages.ts'
import { SECOND } from '../../../../../shared/time.ts'
import { formatDuration } from '../../../../../shared/words/durations.ts'
import { within } from '../../../base/pacing.ts'
import type { Channel } from '../../../upstream/channel.ts'
import { Drafts } from '../../../upstream/drafts.ts'
import type { Opened } from '../../../upstream/peer/opening.ts'
import type { MessageDraft } from '../../../upstream/transport.ts'
import type { Greeting, UpstreamOptions } from '../../../upstream/types.ts'
import { type Answer, answerOf, isExcused } from './answers.ts'
import type { Patience } from './patience.ts'
import type { Asked, Transcript } from './transcript.ts'

/** How long the right reply may still take once a wrong one has come. */
const AFTER_STRAY_MS = SECOND

export interface Asking {
  /** The server has real work to do for it. */
  slow?: boolean
  /** Replaces keys of a modern request's `_meta`. */
  meta?: JsonObject
  headers?: readonly string[]
  textId?: boolean
}

/** Asks a server that has shaken hands one thing at a time. */
export class Prober {
  readonly greeting: Greeting
  readonly era: Era
  readonly channel: Channel
  readonly #options: UpstreamOptions
  readonly #drafts: Drafts
  readonly #transcript: Transcript
  readonly #patience: Patience

  constructor(opened: Opened, options: UpstreamOptions, heard: Transcript, patience: Patience) {
    this.greeting = opened.greeting
    this.channel = opened.channel
    this.era = eraOf(opened.greeting.revision)
    this.#options = options
    this.#drafts = new Drafts(this.era, options)
    this.#transcript = heard
    this.#patience = patience
  }

  draft(method: string, params: JsonObject = {}, asking: Asking = {}): MessageDraft {
    const usual = this.#drafts.request({
      method,
      paramsJson: JSON.stringify(params),
      idleMs: Infinity,
    })
    const written = (JSON.parse(usual.body(0)) as { params: { _meta?: JsonObject } }).params
    if (asking.meta) written._meta = { ...written._meta, ...asking.meta }
    return {
      ...usual,
      headers: asking.headers ?? usual.headers,
      tentative: true,
      body: (id) => requestMessage(asking.textId ? `"${id}"` : id, method, JSON.stringify(written)),
    }
  }

  async ask(method: string, params?: JsonObject, asking: Asking = {}): Promise<Answer> {
    const ms = this.#patience.next(asking.slow)
    if (ms === undefined) return { kind: 'unknown' }
    // A server may end an HTTP session whenever it likes.
    const isEnded = this.channel.gone && this.channel.transport.kind === 'http'
    const answer = isEnded
      ? ({ kind: 'unknown', why: 'The server ended the session.' } as const)
      : await this.#send(this.draft(method, params, asking), ms)
    if (answer.kind === 'unknown' && answer.why) this.#patience.doubt(answer.why)
    return answer
  }

  async #send(draft: MessageDraft, ms: number): Promise<Answer> {
    const { clock } = this.#options
    const transcript = this.#transcript
    const strayed = Promise.withResolvers<undefined>()
    transcript.onStray = () => strayed.resolve(undefined)
    transcript.latest = undefined
    const { request, reply: replying } = this.channel.ask(draft)
    const afterStray = strayed.promise.then(() => within(clock, AFTER_STRAY_MS, replying))
    const reply = await this.#patience.wait(ms, Promise.race([replying, afterStray]))
    transcript.onStray = undefined
    if (!reply) this.channel.drop(request)
    if (reply?.kind === 'fault' && !request.sent && !isExcused(request.status, reply.fault)) {
      this.#patience.lost = reply.fault.message
      return { kind: 'unknown' }
    }
    const asked: Asked = transcript.latest ?? { id: '', method: draft.method, answered: false }
    asked.status = request.status
    this.#patience.note(reply !== undefined || asked.stray !== undefined)
    return answerOf(
      reply,
      asked,
      `No answer came within ${formatDuration(ms)} (--timeout allows more).`,
    )
  }
}
