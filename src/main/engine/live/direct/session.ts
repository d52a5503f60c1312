import { stripVTControlCharacters } from 'node:util'
import { parseObject } from '../../../../mcp/json.ts'
import { CONTRACTS, KIB } from '../../../../shared/limits.ts'
import type { Clock } from '../../base/clock.ts'
import type { ToolTraits } from '../../tenant/compatibility/traits.ts'
import { defaultOptions, idleLimitOf, type SourceRecord } from '../../tenant/sources/source.ts'
import {
  CheckFailure,
  type Greeting,
  type ListedTool,
  type Listing,
  type ListName,
  type UpstreamCall,
  type UpstreamRequest,
} from '../../upstream/types.ts'
import { unsavedUpstream } from '../../upstream/unsaved.ts'
import { CANCELLED, classify, classifyFailure, type Ending } from '../calls/classify.ts'
import { endingOf } from '../calls/requests.ts'
import { Exchange, type ExchangeEnd } from '../relay/exchange.ts'
import type { Carrier } from '../relay/task-follower.ts'
import { requesterOf } from './requester.ts'
import { Running } from './running.ts'
import type { DirectOptions, DirectSession, Following } from './types.ts'

/** Far more is kept than shown, so that a secret of many lines is whole when it is masked. */
const STDERR = { kept: 64 * KIB, shown: 4 * KIB }

function unreached(error: unknown): Ending {
  if (!(error instanceof CheckFailure)) throw error
  const { message, next_step } = error.failure
  return classifyFailure({ kind: 'unsent', reason: 'not_sent', detail: `${message}\n${next_step}` })
}

/** Undefined once the signal has aborted. */
function unlessAborted<Value>(
  work: Promise<Value>,
  signal?: AbortSignal,
): Promise<Value | undefined> {
  const { promise, resolve, reject } = Promise.withResolvers<Value | undefined>()
  const giveUp = (): void => resolve(undefined)
  signal?.addEventListener('abort', giveUp)
  work.then(resolve, reject)
  return promise.finally(() => signal?.removeEventListener('abort', giveUp))
}

class Session implements DirectSession {
  readonly mask: (text: string) => string
  readonly #carrier: Carrier
  readonly #clock: Clock
  readonly #running: Running
  #listing: Listing | undefined
  #stderr = ''

  constructor(options: DirectOptions) {
    const { target, contract = 'extended', revision, timeoutSeconds, env } = options
    this.#running = new Running(options.rootsJson, () => (this.#listing = undefined))
    const { upstream, valid, masker, clock } = unsavedUpstream(target, contract, env, {
      upstream: {
        revision,
        onWire: (kind, text) => {
          if (kind === 'stderr') this.#stderr = `${this.#stderr}${text}\n`.slice(-STDERR.kept)
        },
        ...(CONTRACTS[contract].relaysAll && { listener: this.#running }),
      },
    })
    const source: SourceRecord = {
      id: 'unsaved',
      kind: 'mcp',
      name: 'server',
      status: 'live',
      options: { ...defaultOptions(valid), contract, timeout_seconds: timeoutSeconds ?? null },
      target: valid,
      tokenHash: null,
      observed: undefined,
    }
    this.mask = masker.mask
    this.#clock = clock
    this.#carrier = { source, upstream, shared: false, hold: () => () => {} }
  }

  greet(): Promise<Greeting> {
    return this.#carrier.upstream.greet()
  }

  async list(name: ListName): Promise<ListedTool[]> {
    const { upstream } = this.#carrier
    return name === 'tools' ? (this.#listing = await upstream.list()).tools : upstream.listAll(name)
  }

  async call(name: string, argumentsJson: string, following: Following = {}): Promise<Ending> {
    const { source } = this.#carrier
    if (following.cancelled?.aborted) return CANCELLED
    let traits: ToolTraits | undefined
    try {
      traits = await unlessAborted(this.#traitsOf(name), following.cancelled)
    } catch (error) {
      return unreached(error)
    }
    if (!traits) return CANCELLED
    const end = await this.#exchange(following, {
      name,
      argumentsJson,
      arguments: parseObject(argumentsJson) ?? {},
      headerParameters: traits.headerParameters,
      task: this.#relaysAll && traits.taskSupport === 'required' ? {} : undefined,
      idleMs: idleLimitOf(source),
      onProgress: following.onProgress,
    })
    return classify(end, source, traits)
  }

  async request(method: string, paramsJson: string, following: Following = {}): Promise<Ending> {
    if (following.cancelled?.aborted) return CANCELLED
    const idleMs = idleLimitOf(this.#carrier.source)
    const { onProgress } = following
    return endingOf(await this.#exchange(following, { method, paramsJson, idleMs, onProgress }))
  }

  stderr(): string {
    const text = this.mask(stripVTControlCharacters(this.#stderr))
    return text.trimEnd().slice(-STDERR.shown).toWellFormed()
  }

  close(): Promise<void> {
    const closing = this.#carrier.upstream.close()
    for (const exchange of this.#running.exchanges) exchange.interrupt()
    return closing
  }

  get #relaysAll(): boolean {
    return CONTRACTS[this.#carrier.source.options.contract].relaysAll
  }

  /** A Tool that is not listed is called all the same: its author wants to see what comes back. */
  async #traitsOf(name: string): Promise<ToolTraits> {
    const { source, upstream } = this.#carrier
    const kept = this.#listing?.tools.some((tool) => tool.name === name) ? this.#listing : undefined
    const [listing, { traitsIn }] = await Promise.all([
      kept ?? upstream.list(),
      // It loads while the server starts.
      import('./traits.ts'),
    ])
    this.#listing = listing
    return traitsIn(listing, name, source)
  }

  async #exchange(
    following: Following,
    wanted: UpstreamCall | UpstreamRequest,
  ): Promise<ExchangeEnd> {
    const running = this.#relaysAll ? this.#start(following, wanted) : this.#send(wanted)
    following.cancelled?.addEventListener('abort', running.cancel)
    try {
      return await running.ended
    } finally {
      following.cancelled?.removeEventListener('abort', running.cancel)
    }
  }

  #start(following: Following, wanted: UpstreamCall | UpstreamRequest): UnderWay {
    const { exchanges } = this.#running
    const exchange: Exchange = new Exchange(
      { session: undefined, requester: requesterOf(following), wanted, refusal: () => undefined },
      this.#carrier,
      { clock: this.#clock, safety: undefined },
      () => exchanges.delete(exchange),
    )
    exchanges.add(exchange)
    exchange.send()
    return { ended: exchange.ended, cancel: () => exchange.cancel() }
  }

  /** One request and one answer, as the strict contract has it. */
  #send(wanted: UpstreamCall | UpstreamRequest): UnderWay {
    const { upstream } = this.#carrier
    const flight = 'method' in wanted ? upstream.request(wanted) : upstream.call(wanted)
    return { ended: flight.delivery, cancel: () => flight.cancel() }
  }
}

interface UnderWay {
  ended: Promise<ExchangeEnd>
  cancel: () => void
}

/** Throws if the target breaks a rule. Nothing starts before the first use. */
export function openDirect(options: DirectOptions): DirectSession {
  return new Session(options)
}
