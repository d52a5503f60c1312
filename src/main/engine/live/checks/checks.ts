import type { CheckSummary } from '../../../../shared/contract/checks.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { SECOND } from '../../../../shared/time.ts'
import { Signal } from '../../base/events.ts'
import { isFresh } from '../../tenant/sources/freshness.ts'
import { isChecked, type SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Logins } from '../logins/logins.ts'
import type { Pauses } from '../upstreams/pauses.ts'
import type { FinishedCheck } from './run-check.ts'
import { Watch, type WatchDeps } from './watch.ts'

interface ChecksDeps extends WatchDeps {
  sources: Sources
  logins: Logins
  pauses: Pauses
}

/** Between the first Checks of many Sources, so that their children do not all start at once. */
const STAGGER_MS = 50

/** A Check that failed this recently answers for the Calls that would start another. */
const RECENT_FAILURE_MS = 2 * SECOND

const LIST_WAIT_MS = 10 * SECOND

/** Everything that starts a Check. */
export class Checks {
  /** Every Check, except those discarded because the Source's settings changed meanwhile. */
  readonly checked = new Signal<FinishedCheck>()
  readonly #deps: ChecksDeps
  readonly #watches = new Map<SourceRecord, Watch>()
  /** Sources that have had no Check since start-up or waking. */
  readonly #unchecked = new Map<SourceRecord, { since: number; last: CheckSummary | undefined }>()
  #stopped = false

  constructor(deps: ChecksDeps) {
    this.#deps = deps
    deps.sources.saved.on(({ source }) => this.settingsChanged(source))
    deps.upstreams.renewed.on((source) => this.settingsChanged(source))
    deps.upstreams.stale.on((source) => this.#announced(source))
    deps.logins.lapsed.on((source) => this.#announced(source))
    deps.heartbeat.woke.on(() => this.checkAll())
    deps.heartbeat.networkReturned.on(() => this.#checkAfterNetworkChange())
  }

  lastCheck(source: SourceRecord): CheckSummary | undefined {
    return this.#watch(source).last
  }

  /** Since when the Source's Checks have been failing. A Source that is not checked is not failing. */
  failingSince(source: SourceRecord): Instant | undefined {
    return isChecked(source) ? this.#watch(source).failingSince : undefined
  }

  isChecking(source: SourceRecord): boolean {
    return this.#watch(source).running !== undefined
  }

  /** Whether the first Check since start-up or waking is still to end. */
  isFirstCheckDue(source: SourceRecord): boolean {
    return (
      this.#unchecked.has(source) && this.#unchecked.get(source)?.last === this.#watch(source).last
    )
  }

  nextCheckAt(source: SourceRecord): Instant | undefined {
    return this.#watch(source).nextAt
  }

  /** Joins the running Check, or starts one. */
  async check(source: SourceRecord): Promise<void> {
    if (!this.#stopped) await this.#watch(source).check()
  }

  /** The user's own Check, whose success clears the Source's pauses. */
  async checkNow(source: SourceRecord): Promise<CheckSummary> {
    const watch = this.#watch(source)
    const before = watch.last
    await this.check(source)
    if (!watch.last || watch.last === before) {
      throw new ToolwatchError('unavailable', `"${source.name}" was stopped during the Check.`)
    }
    if (watch.last.ok) this.#deps.pauses.clear(source)
    return watch.last
  }

  /** Before a Call to an expired Source. */
  async renew(source: SourceRecord): Promise<void> {
    const { running, failures, endedAt } = this.#watch(source)
    const justFailed = failures > 0 && this.#deps.clock.elapsed() - endedAt < RECENT_FAILURE_MS
    if (running || !justFailed) await this.check(source)
  }

  /** After a Call could not connect, or an Agent listed while the Source was expired. */
  demand(source: SourceRecord): void {
    if (!this.#stopped) this.#watch(source).demand()
  }

  settingsChanged(source: SourceRecord): void {
    this.#watch(source).reset()
    if (this.#deps.scheduled) void this.check(source)
  }

  #announced(source: SourceRecord): void {
    if (!this.#stopped) this.#watch(source).announce()
  }

  /** At start-up and on waking. Expired catalogs go first. */
  checkAll(firstInMs = 0): void {
    const { clock, events, sources } = this.#deps
    const now = clock.now()
    const age = (source: SourceRecord): number => Number(isFresh(now, source.observed))
    for (const source of sources.all()) this.#watch(source).watchExpiry()
    const checked = sources
      .all()
      .filter(isChecked)
      .sort((a, b) => age(a) - age(b))
    for (const [place, source] of checked.entries()) {
      this.#watch(source).failures = 0
      this.#watch(source).checkIn(firstInMs + place * STAGGER_MS)
      this.#unchecked.set(source, { since: clock.elapsed(), last: this.#watch(source).last })
    }
    events.changed('sources')
    events.changed('catalog')
  }

  /** The retries start over too: names may not resolve yet in the network's first seconds. */
  #checkAfterNetworkChange(): void {
    for (const [place, source] of this.#deps.sources.all().filter(isChecked).entries()) {
      this.#watch(source).failures = 0
      this.#watch(source).checkIn(place * STAGGER_MS)
    }
  }

  /**
   * An Agent is listing the Tools of these Sources: starts a Check of each expired one. Only just
   * after start-up or waking does the list wait for them, so as not to come back empty.
   */
  firstChecks(sourceIds: ReadonlySet<string>): Promise<void> | undefined {
    const { clock, heartbeat, sources } = this.#deps
    // Notices a sleep that has only just ended, which calls `checkAll`.
    heartbeat.awakeSince()
    for (const id of sourceIds) {
      const source = sources.get(id)
      if (source && !isFresh(clock.now(), source.observed)) this.demand(source)
    }
    const awaited: Promise<void>[] = []
    let deadline = 0
    for (const [source, { since }] of this.#unchecked) {
      if (!this.isFirstCheckDue(source)) this.#unchecked.delete(source)
      else if (
        clock.elapsed() < since + LIST_WAIT_MS &&
        sourceIds.has(source.id) &&
        !isFresh(clock.now(), source.observed)
      ) {
        awaited.push(this.check(source))
        deadline = since + LIST_WAIT_MS
      }
    }
    if (awaited.length === 0) return undefined
    const { promise, resolve } = Promise.withResolvers<void>()
    const cancel = clock.after(deadline - clock.elapsed(), resolve)
    void Promise.all(awaited).then(cancel).then(resolve)
    return promise
  }

  stop(): void {
    this.#stopped = true
    for (const watch of this.#watches.values()) watch.stop()
  }

  #watch(source: SourceRecord): Watch {
    let watch = this.#watches.get(source)
    if (!watch) {
      watch = new Watch(this.#deps, source, (check) => this.checked.emit(check))
      this.#watches.set(source, watch)
    }
    return watch
  }
}
