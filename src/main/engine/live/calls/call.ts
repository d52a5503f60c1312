import type { Database } from 'better-sqlite3'
import type { Reason } from '../../../../shared/domain.ts'
import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'
import { REASON } from '../../../../shared/explanations.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import { explainStoreError } from '../../base/store/errors.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { CatalogEntry, Catalog } from '../../tenant/catalog/catalog.ts'
import { type AdmissionFacts, refusalOf } from '../../tenant/offers/admission.ts'
import { factsOf, isWorthRenewing } from '../../tenant/offers/facts.ts'
import { idleLimitOf } from '../../tenant/sources/source.ts'
import type { RequestInFlight } from '../../upstream/types.ts'
import type { Checks } from '../checks/checks.ts'
import type { Pauses } from '../upstreams/pauses.ts'
import type { Upstreams } from '../upstreams/upstreams.ts'
import { startOf } from './call-id.ts'
import type { Calls } from './calls.ts'
import { classify, type Ending } from './classify.ts'
import { ERROR_CHARACTERS, retain, type RetainedPayload, shortMasked } from './payloads.ts'
import type { ClosingRow, OpenRow } from './recorder.ts'
import type { Records } from './records.ts'
import type { CallRequest, FinishedCall, RunningCall } from './request.ts'
import type { OpenTask } from './task-ids.ts'

export interface CallDeps {
  db: Database
  clock: Clock
  events: Events
  masker: Masker
  catalog: Catalog
  approvals: Approvals
  upstreams: Upstreams
  pauses: Pauses
  checks: Checks
  records: Records
}

const CANCELLED: Ending = { outcome: 'cancelled_before_send', reason: 'cancelled', sent: false }

/** The one path of a Call, wherever it came from: admit, record, send, classify, record. */
export class LiveCall implements RunningCall {
  readonly finished: Promise<FinishedCall>
  readonly #deps: CallDeps
  readonly #calls: Calls
  readonly #request: CallRequest
  readonly #id: number
  readonly #task: OpenTask
  readonly #started: number
  #tool: CatalogEntry | undefined
  #modelName: string | undefined
  #cancelled = false
  #flight: RequestInFlight | undefined
  /** Why a Call that was on its way out was held back. */
  #withdrawn: Ending | undefined
  /** False for a Call that ended before the secrets to mask in it were known. */
  #maskable = true
  /** The name of a Connection whose unread secret may be in the arguments, which are then not kept. */
  #possibleOwner: string | undefined
  /** Ends whatever the Call is waiting for. */
  #interrupt: (() => void) | undefined

  constructor(deps: CallDeps, calls: Calls, request: CallRequest) {
    this.#deps = deps
    this.#calls = calls
    this.#request = request
    this.#started = deps.clock.elapsed()
    this.#id = deps.records.ids.next(deps.clock.now())
    this.#task = deps.records.tasks.taskOf(this.#id, request.agent.id, request)
    this.finished = this.#run()
  }

  cancel(): void {
    this.#cancelled = true
    this.#interrupt?.()
  }

  /** Policy has changed. A Call may wait minutes for a child, a socket or a token before it leaves. */
  readmit(): void {
    if (!this.#flight || this.#flight.sent) return
    this.#withdrawn ??= this.#lateRefusal()
    if (this.#withdrawn) this.#flight.cancel()
  }

  async #run(): Promise<FinishedCall> {
    const { events, pauses, upstreams } = this.#deps
    const { route } = this.#request
    const reading = upstreams.secretReader.pending()
    if (reading) {
      await this.#unlessCancelled(reading)
      this.#maskable = !this.#cancelled
    }
    let facts = this.#facts()
    if (isWorthRenewing(facts) && !this.#cancelled) facts = await this.#renewed()

    const refusal = this.#refusal(facts)
    const tool = this.#tool
    if (refusal || !route || !tool) return this.#record(refusal ?? CANCELLED, false)

    pauses.begin(route, this)
    let ending = CANCELLED
    try {
      const revision = events.revision
      await this.#open()
      // Policy may have changed while the first commit was under way.
      const late =
        revision === events.revision && !this.#cancelled ? undefined : this.#lateRefusal()
      ending = late ?? (await this.#send(this.#tool ?? tool))
    } finally {
      pauses.end(route, this, ending)
    }
    return this.#record(ending, true)
  }

  #facts(): AdmissionFacts {
    const deps = this.#deps
    const { admittedAs, route, arguments: values, argumentsJson, meta, modelName } = this.#request
    const now = deps.clock.now()
    const tool = (this.#tool = route && deps.catalog.toolsOf(route.source).get(route.nativeName))
    this.#modelName = modelName ?? (tool && deps.catalog.nameOf(tool)?.name)
    const facts = factsOf(deps.approvals, admittedAs, route, tool, now)
    if (!route) return facts
    const outgoing = meta ? argumentsJson + JSON.stringify(meta) : argumentsJson
    facts.argumentCount = Object.keys(values).length
    this.#possibleOwner = deps.upstreams.secretReader.possibleOwner(outgoing, route.source)?.name
    facts.carriesSecret =
      this.#possibleOwner !== undefined ||
      deps.masker.holdsForeignSecret(outgoing, route.source.id, this.#calls.isLiveToken)
    facts.paused = deps.pauses.isPaused(route, now)
    return facts
  }

  #unlessCancelled(work: Promise<void>): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#interrupt = resolve
      work.then(resolve, reject)
    })
  }

  async #renewed(): Promise<AdmissionFacts> {
    const { route } = this.#request
    if (route) await this.#unlessCancelled(this.#deps.checks.renew(route.source))
    // A Call given up while it waited was cancelled, not blocked.
    return { ...this.#facts(), ...(this.#cancelled && { fresh: true }) }
  }

  #refusal(facts: AdmissionFacts): Ending | undefined {
    const step = refusalOf(facts)
    if (!step) return this.#cancelled ? CANCELLED : undefined
    const detail = this.#detailOf(step.reason)
    return { outcome: step.outcome, reason: step.reason, sent: false, ...(detail && { detail }) }
  }

  /** A pause stops only Calls that are not admitted yet. */
  #lateRefusal(): Ending | undefined {
    return this.#refusal({ ...this.#facts(), paused: false })
  }

  #detailOf(reason: Reason): string | undefined {
    const { route } = this.#request
    if (reason === 'incompatible') return this.#tool?.reasons[0]?.message
    if (reason === 'secret_in_arguments' && this.#possibleOwner) {
      return `Toolwatch could not read the secret of "${this.#possibleOwner}" yet, so it stops whatever looks like a credential. Unlocking the keychain once, or entering that secret again, ends this.`
    }
    if (reason !== 'catalog_expired' || !route) return undefined
    return this.#deps.checks.lastCheck(route.source)?.failure?.message
  }

  async #send(tool: CatalogEntry): Promise<Ending> {
    const { source, nativeName } = tool
    const { arguments: values, argumentsJson, meta, onProgress } = this.#request
    const flight = this.#deps.upstreams.leaseOf(source, undefined).upstream.call({
      name: nativeName,
      arguments: values,
      argumentsJson,
      headerParameters: this.#deps.catalog.traitsOf(tool).headerParameters,
      meta,
      idleMs: idleLimitOf(source),
      onProgress,
    })
    this.#interrupt = () => flight.cancel()
    this.#flight = flight
    const delivery = await flight.delivery
    this.#flight = undefined
    const withdrawn = delivery.kind === 'unsent' && this.#withdrawn
    return withdrawn || classify(delivery, source, this.#deps.catalog.traitsOf(tool))
  }

  #retained(json: string | undefined): RetainedPayload | undefined {
    const keep = this.#request.route?.source.options.keep_payloads ?? true
    return keep && this.#maskable && !this.#possibleOwner && json !== undefined
      ? retain(json, this.#deps.masker)
      : undefined
  }

  #openRow(): OpenRow {
    const { records } = this.#deps
    const { agent, route, session, argumentsJson } = this.#request
    const name = this.#modelName ?? ''
    // A name that means no Tool is any text at all.
    const modelName = route ? name : this.#short(name, LIMITS.toolNameCharacters)
    return {
      id: this.#id,
      subjectId: records.recorder.subjectId([
        agent.id,
        route?.source.id ?? '',
        route?.nativeName ?? '',
        modelName,
      ]),
      taskId: this.#task.id,
      sessionId: typeof session === 'object' ? records.sessionId(session) : undefined,
      definitionId: this.#tool?.definitionId ?? null,
      arguments: this.#retained(argumentsJson),
    }
  }

  /** With `closing`, the Call ended before it was sent, and one commit is enough. */
  async #open(closing?: ClosingRow): Promise<void> {
    const { db, events } = this.#deps
    const { recorder } = this.#deps.records
    try {
      const row = this.#openRow()
      await this.#calls.commit(() => {
        recorder.open(row)
        if (closing) recorder.close(closing)
      })
      events.changed('calls')
    } catch (error) {
      const cause = messageOf(explainStoreError(error, db.name))
      throw new ToolwatchError(
        'store_unusable',
        `Nothing was sent, because Toolwatch could not record the Call. ${cause}`,
      )
    }
  }

  async #record(ending: Ending, opened: boolean): Promise<FinishedCall> {
    const { clock } = this.#deps
    const { outcome, reason, sent, result } = ending
    const durationUs = Math.round((clock.elapsed() - this.#started) * 1000)
    const error = reason && this.#short(ending.detail || REASON[reason].meaning, ERROR_CHARACTERS)
    const id = this.#id
    const row = {
      id,
      outcome,
      reason,
      sent,
      durationUs,
      error,
      result: this.#retained(result?.json),
    }
    await (opened ? this.#calls.commitOutcome(row) : this.#open(row))
    this.#task.activeAt = clock.now()
    return {
      request: this.#request,
      id,
      taskId: this.#task.id,
      modelName: this.#modelName,
      tool: this.#tool,
      startedAt: startOf(id),
      durationUs,
      outcome,
      reason,
      sent,
      error,
      result,
    }
  }

  #short(text: string, length: number): string {
    return shortMasked(text, length, this.#deps.masker)
  }
}
