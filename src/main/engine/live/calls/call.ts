import type { Database } from 'better-sqlite3'
import { hasTasksExtension } from '../../../../mcp/capabilities.ts'
import { eraOf } from '../../../../mcp/eras.ts'
import type { JsonObject } from '../../../../mcp/json.ts'
import type { Reason } from '../../../../shared/domain.ts'
import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'
import { REASON } from '../../../../shared/explanations.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { obstacleTo } from '../../../../shared/tool-states.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import { explainStoreError } from '../../base/store/errors.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { CatalogEntry, Catalog } from '../../tenant/catalog/catalog.ts'
import type { ToolTraits } from '../../tenant/compatibility/traits.ts'
import { type AdmissionFacts, refusalOf } from '../../tenant/offers/admission.ts'
import { factsOf, isWorthRenewing } from '../../tenant/offers/facts.ts'
import { idleLimitOf } from '../../tenant/sources/source.ts'
import type { Checks } from '../checks/checks.ts'
import { type Relay, relaysAll, type RunningExchange } from '../relay/relay.ts'
import { isPlayground } from '../sessions/client-sessions.ts'
import type { Pauses } from '../upstreams/pauses.ts'
import type { Upstreams } from '../upstreams/upstreams.ts'
import { startOf } from './call-id.ts'
import type { Calls } from './calls.ts'
import { CANCELLED, classify, type Ending } from './classify.ts'
import { ERROR_CHARACTERS, retain, type RetainedPayload, shortMasked } from './payloads.ts'
import type { ClosingRow, OpenRow } from './recorder.ts'
import type { Records } from './records.ts'
import type { CallRequest, FinishedCall, RunningCall, Sender } from './request.ts'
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
  relay: Relay
}

/**
 * The `task` that a legacy server is sent. At its own endpoint a legacy client decides alone.
 * Elsewhere Toolwatch asks for a task that the Tool needs, or that a modern client can follow. The
 * Playground asks for one whenever the client that it plays could.
 */
function taskFor(
  { session, requester }: Sender,
  { taskSupport }: ToolTraits,
): JsonObject | undefined {
  const { revision, capabilities } = requester.profile
  const isModern = eraOf(revision) === 'modern'
  if (isPlayground(session)) {
    const follows = capabilities.tasks !== undefined || hasTasksExtension(capabilities)
    return follows && taskSupport !== 'forbidden' ? {} : undefined
  }
  if (session.source && !isModern) return requester.task
  if (taskSupport === 'forbidden') return undefined
  const isWanted = taskSupport === 'required' || (isModern && hasTasksExtension(capabilities))
  return requester.task ?? (isWanted ? {} : undefined)
}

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
  #exchange: RunningExchange | undefined
  /** Why a Call that was on its way out was held back. */
  #withdrawn: Ending | undefined
  /** False for a Call that ended before the secrets to mask in it were known. */
  #maskable = true
  /** The name of a Connection whose unread secret may be in the arguments, which are then not kept. */
  #possibleOwner: string | undefined
  /** Ends whatever the Call is waiting for before it is sent. */
  #stopWaiting: (() => void) | undefined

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
    this.#stopWaiting?.()
    this.#exchange?.cancel()
  }

  /** Toolwatch is stopping. */
  interrupt(): void {
    this.#exchange?.interrupt()
    this.cancel()
  }

  /** Policy has changed. A Call may wait minutes for a child, a socket or a token before it leaves. */
  readmit(): void {
    if (!this.#exchange || this.#exchange.sent) return
    this.#withdrawn ??= this.#lateRefusal()
    if (this.#withdrawn) this.#exchange.cancel()
  }

  async #run(): Promise<FinishedCall> {
    const { events, pauses, upstreams } = this.#deps
    const { route, session, requester } = this.#request
    const reading = upstreams.secretReader.pending()
    if (reading) {
      await this.#unlessCancelled(reading)
      this.#maskable = !this.#cancelled
    }
    let facts = this.#facts()
    if (isWorthRenewing(facts) && !this.#cancelled) facts = await this.#renewed()

    const refusal = this.#refusal(facts)
    const tool = this.#tool
    if (refusal || !route || !tool || !session || !requester)
      return this.#record(refusal ?? CANCELLED, false)

    pauses.begin(route, this, this.#request)
    let ending = CANCELLED
    try {
      const revision = events.revision
      await this.#open()
      // Policy may have changed while the first commit was under way.
      const late =
        revision === events.revision && !this.#cancelled ? undefined : this.#lateRefusal()
      ending = late ?? (await this.#send(this.#tool ?? tool, { session, requester }))
    } finally {
      pauses.end(route, this, ending, this.#request)
    }
    return this.#record(ending, true)
  }

  #facts(): AdmissionFacts {
    const deps = this.#deps
    const request = this.#request
    const { admittedAs, route, argumentsJson, meta, requester } = request
    const now = deps.clock.now()
    const retained = route && deps.catalog.toolsOf(route.source).get(route.nativeName)
    const tool = (this.#tool = request.listed ?? retained)
    this.#modelName = request.modelName ?? (retained && deps.catalog.nameOf(retained)?.name)
    const facts = factsOf(deps.approvals, admittedAs, route, tool, now, request.asItself)
    if (!route) return facts
    const isPlain = !meta && !requester?.inputs && !requester?.task
    const outgoing = isPlain
      ? argumentsJson
      : argumentsJson + JSON.stringify([meta, requester?.task]) + (requester?.inputs ?? '')
    const { safety } = deps.relay
    facts.argumentCount = Object.keys(request.arguments).length
    facts.carriesSecret = safety.stops(outgoing, route.source)
    this.#possibleOwner = facts.carriesSecret
      ? safety.possibleOwner(outgoing, route.source)
      : undefined
    facts.paused = deps.pauses.isPaused(route, now, request)
    return facts
  }

  #unlessCancelled(work: Promise<void>): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#stopWaiting = resolve
      work.then(resolve, reject)
    })
  }

  async #renewed(): Promise<AdmissionFacts> {
    const { route, session } = this.#request
    const client = isPlayground(session) ? undefined : session
    if (route) await this.#unlessCancelled(this.#deps.checks.renew(route.source, client))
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

  /** Whether the user has taken back what admitted a Call that was sent. A catalog's age does not. */
  #refusalSince(tool: CatalogEntry): Reason | undefined {
    const { approvals, clock } = this.#deps
    const { admittedAs, route, asItself } = this.#request
    const facts = factsOf(approvals, admittedAs, route, tool, clock.now(), asItself)
    return refusalOf({ ...facts, fresh: true })?.reason
  }

  #detailOf(reason: Reason): string | undefined {
    const { route, asItself } = this.#request
    if (reason === 'incompatible') return this.#tool && obstacleTo(this.#tool, asItself)?.message
    if (reason === 'secret_in_arguments' && this.#possibleOwner) {
      return `Toolwatch could not read the secret of "${this.#possibleOwner}" yet, so it stops whatever looks like a credential. Unlocking the keychain once, or entering that secret again, ends this.`
    }
    if (reason !== 'catalog_expired' || !route) return undefined
    return this.#deps.checks.lastCheck(route.source)?.failure?.message
  }

  async #send(tool: CatalogEntry, sender: Sender): Promise<Ending> {
    const { catalog, records, relay } = this.#deps
    const { source, nativeName } = tool
    const request = this.#request
    const traits = catalog.traitsOf(tool)
    this.#exchange = relay.start(source, {
      ...sender,
      wanted: {
        callId: this.#id,
        name: nativeName,
        arguments: request.arguments,
        argumentsJson: request.argumentsJson,
        headerParameters: traits.headerParameters,
        meta: request.meta,
        task: relaysAll(source) ? taskFor(sender, traits) : undefined,
        idleMs: idleLimitOf(source),
        onProgress: request.onProgress,
      },
      onQuestion: (question) => records.asked(this.#id, source, question),
      refusal: () => this.#refusalSince(tool),
    })
    const end = await this.#exchange.ended
    this.#exchange = undefined
    const withdrawn = end.kind === 'unsent' && this.#withdrawn
    return withdrawn || classify(end, source, traits)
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
      sessionId: session && records.sessionId(session),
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
      rpcError: ending.rpcError,
    }
  }

  #short(text: string, length: number): string {
    return shortMasked(text, length, this.#deps.masker)
  }
}
