import { isDeepStrictEqual } from 'node:util'
import type { Target } from '../../../../shared/contract/target.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { type Events, Signal } from '../../base/events.ts'
import { readLastCheck } from '../../tenant/sources/check-log.ts'
import { type SourceRecord, isChecked } from '../../tenant/sources/source.ts'
import type { SourceChange } from '../../tenant/sources/sources.ts'
import { createUpstream } from '../../upstream/peer/index.ts'
import { CheckFailure, type Upstream, type Environment } from '../../upstream/types.ts'
import type { ClientSessions } from '../sessions/client-sessions.ts'
import { SecretReader, type SecretReaderDeps } from './secret-reader.ts'
import { WireLog } from './wire-log.ts'

interface UpstreamsDeps extends SecretReaderDeps {
  events: Events
  sessions: ClientSessions
  env: Environment
  shellEnv: () => Promise<Environment>
}

/** The live side of each Source: its session or child, and its recent traffic. */
export class Upstreams {
  /** A Source is now reached another way: by a new sign-in, a new Tool Host or a restart. */
  readonly renewed = new Signal<SourceRecord>()
  /** A Source's catalog may have changed. */
  readonly stale = new Signal<SourceRecord>()
  readonly secretReader: SecretReader
  readonly #deps: UpstreamsDeps
  readonly #current = new Map<SourceRecord, Upstream>()
  readonly #retiring = new Map<Upstream, SourceRecord>()
  readonly #closing = new Map<SourceRecord, Promise<unknown>>()
  readonly #hosts = new Map<SourceRecord, Target>()
  readonly #wire = new Map<SourceRecord, WireLog>()

  constructor(deps: UpstreamsDeps) {
    this.#deps = deps
    this.secretReader = new SecretReader(deps)
    deps.sources.saved.on((change) => this.#follow(change))
    deps.logins.switched.on((source) => this.#renew(source))
  }

  of(source: SourceRecord): Upstream {
    return this.#current.get(source) ?? this.#open(source)
  }

  /** False for a Tool Host whose program is not running. */
  hasAddress(source: SourceRecord): boolean {
    return source.target !== null || this.#hosts.has(source)
  }

  wireOf(source: SourceRecord): WireLog {
    const log = this.#wire.get(source) ?? new WireLog(this.#deps.masker)
    this.#wire.set(source, log)
    return log
  }

  /** Says where a running Tool Host listens, until the returned function is called. */
  attachHost(source: SourceRecord, target: Target): () => void {
    if (this.#hosts.has(source)) {
      throw new ToolwatchError('name_taken', `The Tool Host "${source.name}" is already running.`)
    }
    this.#hosts.set(source, target)
    this.#renew(source)
    return () => {
      if (this.#hosts.get(source) !== target) return
      this.#hosts.delete(source)
      this.retire(source)
      this.stale.emit(source)
    }
  }

  /** New work goes to a new session, while running Calls finish on the old one. */
  retire(source: SourceRecord): void {
    const upstream = this.#current.get(source)
    if (!upstream) return
    this.#current.delete(source)
    this.#retiring.set(upstream, source)
    void upstream.retire().finally(() => this.#retiring.delete(upstream))
  }

  /** Ends the child or session at once. The next use starts another. */
  restart(source: SourceRecord): void {
    void this.close(source)
    this.renewed.emit(source)
  }

  async close(source: SourceRecord): Promise<void> {
    const retiring = [...this.#retiring].filter(([, owner]) => owner === source).map(([one]) => one)
    const closing = Promise.all([
      this.#closing.get(source) ?? Promise.resolve(),
      ...[this.#current.get(source) ?? [], retiring].flat().map((upstream) => upstream.close()),
    ]).then(() => {})
    this.#current.delete(source)
    this.#closing.set(source, closing)
    await closing
  }

  async closeAll(): Promise<void> {
    const sources = new Set([
      ...this.#current.keys(),
      ...this.#retiring.values(),
      ...this.#closing.keys(),
    ])
    await Promise.all([this.secretReader.stop(), ...[...sources].map((it) => this.close(it))])
  }

  #renew(source: SourceRecord): void {
    this.retire(source)
    this.renewed.emit(source)
  }

  async #follow({ source, before, after }: SourceChange): Promise<void> {
    const moved = !isDeepStrictEqual(before.target, after.target)
    if (moved) this.secretReader.follow(source)
    // A Call over HTTP can finish under the old settings; a child is ended with them.
    if (!isChecked(source) || (moved && before.target?.type === 'stdio')) await this.close(source)
    else if (moved) this.retire(source)
  }

  #open(source: SourceRecord): Upstream {
    const { clock, db, env, events, logins, masker, scheduled, shellEnv } = this.#deps
    const wire = this.wireOf(source)
    const knownRevision = readLastCheck(db, source.id)?.protocol_version
    const upstream = createUpstream({
      target: () => this.#target(source),
      contract: () => source.options.contract,
      clock,
      env,
      shellEnv,
      mask: masker.mask,
      onWire(kind, text) {
        wire.add(clock.now(), kind, text)
        events.changed('wire')
      },
      ...(knownRevision && { knownRevision }),
      ...(scheduled && { onStale: () => void this.stale.emit(source) }),
      ...logins.upstreamOptions(source),
    })
    this.#current.set(source, upstream)
    return upstream
  }

  async #target(source: SourceRecord): Promise<Target> {
    // One child per Connection: the last one must be gone before the next starts.
    await this.#closing.get(source)
    const target = source.target ?? this.#hosts.get(source)
    if (target) return this.#deps.targets.fill(source.id, target)
    throw new CheckFailure({
      stage: 'connect',
      message: `The Tool Host "${source.name}" is not running.`,
      next_step: 'Start the program that hosts these Tools. It finds Toolwatch by itself.',
    })
  }
}
