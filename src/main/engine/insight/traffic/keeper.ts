import { setImmediate } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { Database } from 'better-sqlite3'
import type { TrafficMessage } from '../../../../shared/contract/traffic.ts'
import type { Reason } from '../../../../shared/domain.ts'
import { SECOND } from '../../../../shared/time.ts'
import { TRAFFIC_LIMITS } from '../../../../shared/traffic.ts'
import type { Cancel, Clock } from '../../base/clock.ts'
import type { Log } from '../../base/log.ts'
import type { CommitQueue } from '../../base/store/commit-queue.ts'
import { startOf } from '../../live/calls/call-id.ts'
import type { Calls } from '../../live/calls/calls.ts'
import type { Ending } from '../../live/calls/classify.ts'
import type { Records } from '../../live/calls/records.ts'
import {
  AROUND_MS,
  aroundCall,
  AT_EACH_END,
  type CallSpan,
  endsOf,
} from '../../live/traffic/found.ts'
import { WITHOUT_TEXTS, withoutSettings } from '../../live/traffic/kept-rows.ts'
import type { Paired } from '../../live/traffic/pairing.ts'
import type { Traffic } from '../../live/traffic/traffic.ts'
import type { Upstreams } from '../../live/upstreams/upstreams.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'

interface KeeperDeps {
  db: Database
  clock: Clock
  commits: CommitQueue
  log: Log
  traffic: Traffic
  calls: Calls
  records: Records
  upstreams: Upstreams
}

/** Of one Source: this many Calls are kept at once, and then one in each interval. */
const ALLOWANCE = { burst: 20, intervalMs: 5 * SECOND }
/** The handshakes of this long are written together. */
const HANDSHAKE_DELAY_MS = 2 * SECOND
/** Any other Call that was not sent was stopped by Toolwatch, and has no traffic. */
const SERVERS_DOING: readonly (Reason | null)[] = ['not_sent', 'login_required', 'catalog_expired']

/** Stores the handshakes, and the messages around each Call or read that did not succeed. */
export class TrafficKeeper {
  readonly #deps: KeeperDeps
  /** By the clock's `elapsed`: when each Source has its whole allowance again. */
  readonly #restedAt = new Map<SourceRecord, number>()
  readonly #shaken = new Set<SourceRecord>()
  /** The newest entry when a Source's handshakes were last written. */
  readonly #written = new Map<SourceRecord, number>()
  readonly #due = new Map<() => void, Cancel>()
  readonly #writing = new Set<Promise<void>>()
  #stopped = false

  constructor(deps: KeeperDeps) {
    this.#deps = deps
    deps.calls.finished.on((call) => this.#onEnd(call.id, call.request.route?.source, call))
    deps.records.readEnded.on(({ id, source, ending }) => this.#onEnd(id, source, ending))
    deps.traffic.shaking.on((source) => {
      if (this.#shaken.has(source)) return
      this.#shaken.add(source)
      this.#later(HANDSHAKE_DELAY_MS, () => this.#keepHandshakes(source))
    })
  }

  async stop(): Promise<void> {
    this.#stopped = true
    for (const [work, cancel] of this.#due) {
      cancel()
      work()
    }
    this.#due.clear()
    await Promise.all(this.#writing)
  }

  #later(ms: number, work: () => void): void {
    if (this.#stopped) return
    const run = (): void => {
      this.#due.delete(work)
      work()
    }
    this.#due.set(work, this.#deps.clock.after(ms, run))
  }

  #keepHandshakes(source: SourceRecord): void {
    const { traffic } = this.#deps
    const written = this.#written.get(source) ?? 0
    this.#shaken.delete(source)
    this.#written.set(source, traffic.latest)
    const fresh = traffic.recent(source).filter((it) => it.handshake && it.changed > written)
    this.#write(source, fresh.slice(-2 * AT_EACH_END))
  }

  #onEnd(
    id: number,
    source: SourceRecord | undefined,
    { outcome, reason, sent }: Pick<Ending, 'outcome' | 'reason' | 'sent'>,
  ): void {
    if (outcome === 'succeeded' || !source || this.#stopped) return
    if (!(sent || SERVERS_DOING.includes(reason)) || !this.#allows(source)) return
    const { clock, traffic } = this.#deps
    const span: CallSpan = { id, since: startOf(id), until: clock.now(), sent }
    const seen = traffic.latest
    const found = endsOf(aroundCall(traffic.recent(source), span))
    this.#write(source, found, id)
    // A server's last words, such as a stack trace, may come after its answer.
    const own = found.filter(({ callId }) => callId === id)
    this.#later(AROUND_MS, () => {
      const since = traffic.recent(source).filter(({ changed }) => changed > seen)
      const late = aroundCall([...own, ...since], span).filter((it) => !own.includes(it))
      this.#write(source, late.slice(0, AT_EACH_END), id)
    })
  }

  #allows(source: SourceRecord): boolean {
    const now = this.#deps.clock.elapsed()
    const restedAt = Math.max(this.#restedAt.get(source) ?? now, now) + ALLOWANCE.intervalMs
    if (restedAt - now > ALLOWANCE.burst * ALLOWANCE.intervalMs) return false
    this.#restedAt.set(source, restedAt)
    return true
  }

  /** A message is kept under the same terms as a Call's arguments. */
  #stored(source: SourceRecord, found: Paired): TrafficMessage {
    const message = found.shown(TRAFFIC_LIMITS.cutCharacters)
    const { secretReader } = this.#deps.upstreams
    const mayHoldUnreadSecret = secretReader.possibleOwner(JSON.stringify(message), source)
    if (source.options.keep_payloads && !mayHoldUnreadSecret) return message
    return { ...message, ...WITHOUT_TEXTS, name: null, summary: '', problem: null }
  }

  #write(source: SourceRecord, found: readonly Paired[], callId?: number): void {
    if (found.length === 0) return
    const { commits, db, log, traffic } = this.#deps
    // After the Call's answer has left, and apart from the commits of other Calls.
    const writing = setImmediate()
      .then(() => {
        if (source.status === 'forgotten') return
        const messages = found.flatMap((it) => {
          const message = this.#stored(source, it)
          const isCurrent = isDeepStrictEqual(it.first.session.target, source.target)
          return isCurrent ? message : withoutSettings(message)
        })
        db.transaction(() => traffic.kept.write(source, messages, callId))()
        commits.writeBack.soon()
      })
      .catch((error: unknown) => log.warn({ err: error }, 'Could not keep Traffic'))
      .finally(() => this.#writing.delete(writing))
    this.#writing.add(writing)
  }
}
