import { memberText } from '../../../../mcp/json.ts'
import type { Progress } from '../../../../shared/contract/events.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { MINUTE, SECOND } from '../../../../shared/time.ts'
import type { Cancel } from '../../base/clock.ts'
import { asFault, type Fault } from '../fault.ts'
import { callDraft } from '../messages.ts'
import type { Outgoing, Reply } from '../transport.ts'
import type { CallInFlight, Delivery, UpstreamCall, UpstreamOptions } from '../types.ts'
import type { Session } from './session.ts'
import type { Sessions } from './sessions.ts'

function unsent({ ending, message }: Fault): Delivery {
  if (ending === 'login_required') return { kind: 'unsent', reason: ending, detail: message }
  const reason = ending === 'interrupted' ? 'cancelled' : 'not_sent'
  return { kind: 'unsent', reason, detail: message }
}

function deliveryOf(reply: Reply, sent: boolean): Delivery {
  if (reply.kind === 'result') {
    const json = reply.json ?? memberText(reply.text, 'result') ?? '{}'
    return { kind: 'result', value: reply.value, json }
  }
  if (reply.kind === 'error') return { kind: 'rpc_error', code: reply.code, message: reply.message }
  const { ending, message: detail } = reply.fault
  if (ending === 'refused' && reply.fault.status !== undefined) return { kind: 'refused', detail }
  if (!sent || ending === 'login_required') return unsent(reply.fault)
  return { kind: 'lost', reason: ending === 'refused' ? 'invalid_response' : ending, detail }
}

export interface CallContext {
  options: UpstreamOptions
  sessions: Sessions
  onEnd: () => void
}

/** One `tools/call`, from waiting for a session to its Delivery. */
export class Call implements CallInFlight {
  readonly delivery: Promise<Delivery>
  readonly #deliver: (delivery: Delivery) => void
  readonly #call: UpstreamCall
  readonly #context: CallContext
  #session: Session | undefined
  #request: Outgoing | undefined
  #cancelTimer: Cancel | undefined
  #startedAt = 0
  #heardAt = 0
  #renewed = false
  #ended = false

  constructor(call: UpstreamCall, context: CallContext) {
    const { promise, resolve } = Promise.withResolvers<Delivery>()
    this.delivery = promise
    this.#deliver = resolve
    this.#call = call
    this.#context = context
    this.#start()
  }

  get sent(): boolean {
    return this.#request?.sent ?? false
  }

  cancel(): void {
    this.#giveUp('cancelled', 'The Call was cancelled.')
  }

  #start(): void {
    const { sessions, options } = this.#context
    const { ready, opened } = sessions
    if (ready) return this.#send(ready)
    sessions
      .open()
      .then((session) => {
        if (opened > 0) options.onStale?.()
        if (!this.#ended) this.#send(session)
      })
      .catch((error: unknown) => this.#end(unsent(asFault(error))))
  }

  #send(session: Session): void {
    const { clock, contract } = this.#context.options
    const breach = session.breach(contract())
    if (breach) return this.#end(unsent(breach))
    session.hold()
    this.#session = session
    this.#startedAt = this.#heardAt = clock.awake()
    this.#watch(this.#startedAt)
    this.#request = session.channel.send(
      callDraft(this.#call, session.modern),
      (reply, request) => this.#onReply(reply, request, session),
      (progress) => this.#onProgress(progress),
    )
  }

  #onProgress(progress: Progress): void {
    this.#heardAt = this.#context.options.clock.awake()
    this.#call.onProgress?.(progress)
  }

  /** Progress only notes the time, so a chatty server costs no timers. */
  #watch(now: number): void {
    const { clock } = this.#context.options
    const { idleMs } = this.#call
    const idleLeft = idleMs - (now - this.#heardAt)
    const totalLeft = LIMITS.callTotalMs - (now - this.#startedAt)
    if (totalLeft <= 0) {
      this.#giveUp('timeout', `The Call did not end within ${LIMITS.callTotalMs / MINUTE} minutes.`)
    } else if (idleLeft <= 0) {
      this.#giveUp('timeout', `The server sent no answer or progress for ${idleMs / SECOND} s.`)
    } else {
      const wait = Math.min(idleLeft, totalLeft)
      this.#cancelTimer = clock.deadline(wait, () => this.#watch(clock.awake()))
    }
  }

  #onReply(reply: Reply, { sent }: Outgoing, session: Session): void {
    const { closed } = this.#context.sessions
    const sessionLost = reply.kind === 'fault' && !sent && session.channel.gone && !closed
    if (!sessionLost || this.#renewed) return this.#end(deliveryOf(reply, sent))
    // The only second send made here: the transport has proof that the first did not run.
    this.#renewed = true
    this.#letGo()
    this.#start()
  }

  #giveUp(reason: 'cancelled' | 'timeout', detail: string): void {
    const request = this.#request
    if (request) this.#session?.channel.cancel(request, detail)
    if (request?.sent) this.#end({ kind: 'lost', reason, detail })
    else this.#end({ kind: 'unsent', reason: reason === 'timeout' ? 'not_sent' : reason, detail })
  }

  #letGo(): void {
    this.#cancelTimer?.()
    this.#session?.release()
    this.#session = this.#request = undefined
  }

  #end(delivery: Delivery): void {
    if (this.#ended) return
    this.#ended = true
    this.#letGo()
    this.#deliver(delivery)
    this.#context.onEnd()
  }
}
