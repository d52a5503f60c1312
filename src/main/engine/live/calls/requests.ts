import type { JsonObject } from '../../../../mcp/json.ts'
import { resultKind } from '../../../../mcp/results.ts'
import type { Progress } from '../../../../shared/contract/events.ts'
import { Roster } from '../../base/roster.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import { sourceRefusal } from '../../tenant/offers/facts.ts'
import { idleLimitOf, type SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Requester } from '../relay/client-ends.ts'
import type { ExchangeEnd } from '../relay/exchange.ts'
import type { Relay, RunningExchange } from '../relay/relay.ts'
import type { ClientSession } from '../sessions/client-sessions.ts'
import type { Upstreams } from '../upstreams/upstreams.ts'
import { CANCELLED, classifyFailure, type Ending } from './classify.ts'
import type { ReadRequest, Records } from './records.ts'

interface RequestsDeps {
  sources: Sources
  agents: Agents
  upstreams: Upstreams
  records: Records
  relay: Relay
}

/** Any request of a client's to a Source but a Call. */
export interface SourceRequest {
  session: ClientSession
  requester: Requester
  source: SourceRecord
  method: string
  /** The text of a JSON object without `_meta`. */
  paramsJson: string
  meta: JsonObject | undefined
  onProgress: ((progress: Progress) => void) | undefined
  /** How it is recorded, if it is the read of a prompt or a resource. */
  read: Pick<ReadRequest, 'method' | 'name' | 'traceparent'> | undefined
  /** Set when review withholds the prompt or template that it names. */
  awaitsReview?: boolean
}

export interface RunningRequest {
  /** Rejects, with a sentence for the caller, only when a read cannot be recorded. */
  finished: Promise<Ending>
  /** The id of a read, once it is recorded. */
  recordId(): number | undefined
  cancel(): void
}

/** How such a request ended. A question that is still in its result could not be relayed. */
export function endingOf(end: ExchangeEnd): Ending {
  if (end.kind !== 'result') return classifyFailure(end)
  return resultKind(end.value) === 'input_required'
    ? { outcome: 'unsupported', reason: 'input_required', sent: true }
    : { outcome: 'succeeded', reason: null, sent: true, result: end }
}

interface Stoppable {
  request: SourceRequest
  cancelled: boolean
  /** Why it was held back on its way out. */
  withdrawn?: Ending | undefined
  exchange?: RunningExchange
  finished?: Promise<Ending>
  recordId?: number | undefined
}

/** The path of those requests: the Source's policy, the safety check, a record for reads, the relay. */
export class Requests {
  readonly #deps: RequestsDeps
  readonly #running = new Roster<Stoppable>()

  constructor(deps: RequestsDeps) {
    this.#deps = deps
    for (const policy of [deps.sources.saved, deps.agents.saved]) policy.on(() => this.#readmit())
  }

  start(request: SourceRequest): RunningRequest {
    const state: Stoppable = { request, cancelled: false }
    const place = this.#running.add(state)
    state.finished = this.#run(state).finally(() => this.#running.remove(place))
    return {
      finished: state.finished,
      recordId: () => state.recordId,
      cancel() {
        state.cancelled = true
        state.exchange?.cancel()
      },
    }
  }

  /** Why this text may not go from the session to the Source, if it may not. */
  refusal(session: ClientSession, source: SourceRecord, text: string): Ending | undefined {
    const step = sourceRefusal(session.agent, source)
    if (step) return { outcome: step.outcome, reason: step.reason, sent: false }
    if (!this.#deps.relay.safety.stops(text, source)) return undefined
    return { outcome: 'safety_blocked', reason: 'secret_in_arguments', sent: false }
  }

  async stop(): Promise<void> {
    const running = this.#running.all()
    for (const state of running) {
      state.cancelled = true
      state.exchange?.interrupt()
    }
    await Promise.allSettled(running.flatMap(({ finished }) => finished ?? []))
  }

  /** A request may wait minutes for its server to start, and policy may change meanwhile. */
  #readmit(): void {
    for (const state of this.#running.all()) {
      const { request, exchange } = state
      if (!exchange || exchange.sent) continue
      state.withdrawn ??= this.refusal(request.session, request.source, '')
      if (state.withdrawn) exchange.cancel()
    }
  }

  async #run(state: Stoppable): Promise<Ending> {
    const { records, relay, upstreams } = this.#deps
    const { session, requester, source, method, paramsJson, meta, onProgress, read } = state.request
    await upstreams.secretReader.pending()
    const record = read && (await records.openRead({ ...read, session, source, paramsJson }))
    state.recordId = record?.id
    const outgoing = [method, paramsJson, JSON.stringify(meta), requester.inputs].join('\n')
    let ending = state.cancelled ? CANCELLED : this.refusal(session, source, outgoing)
    if (state.request.awaitsReview) {
      ending ??= { outcome: 'blocked', reason: 'awaiting_review', sent: false }
    }
    if (!ending) {
      state.exchange = relay.start(source, {
        session,
        requester,
        wanted: {
          method,
          paramsJson,
          meta,
          idleMs: idleLimitOf(source),
          onProgress,
          callId: record?.id,
        },
        onQuestion: record && ((question) => records.asked(record.id, source, question)),
        refusal: () => sourceRefusal(session.agent, source)?.reason,
      })
      const end = await state.exchange.ended
      ending = (end.kind === 'unsent' && state.withdrawn) || endingOf(end)
    }
    await record?.close(ending)
    return ending
  }
}
