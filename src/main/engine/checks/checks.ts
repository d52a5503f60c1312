import type { CheckSummary } from '../../../shared/contract/checks.ts'
import type { Instant } from '../../../shared/domain.ts'
import { ToolwatchError } from '../../../shared/errors.ts'
import { SECOND } from '../../../shared/time.ts'
import type { Core } from '../core.ts'
import { isChecked, type SourceRecord } from '../sources/source.ts'
import { isFresh } from './freshness.ts'
import { Watch } from './watch.ts'

/** Between the first Checks of many Sources, so that their children do not all start at once. */
const STAGGER_MS = 50

/** A Check that failed this recently answers for the Calls that would start another. */
const RECENT_FAILURE_MS = 2 * SECOND

const LIST_WAIT_MS = 10 * SECOND

/** Everything that starts a Check. */
export class Checks {
  /** Told of every Check that counted. */
  onChecked: ((source: SourceRecord, summary: CheckSummary) => void) | undefined
  readonly #core: Core
  readonly #watches = new Map<SourceRecord, Watch>()
  /** Sources that have had no Check since start-up or waking. */
  readonly #unchecked = new Map<SourceRecord, { since: number; last: CheckSummary | undefined }>()
  #stopped = false

  constructor(core: Core) {
    this.#core = core
  }

  lastCheck(source: SourceRecord): CheckSummary | undefined {
    return this.#watch(source).last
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
    if (watch.last.ok) this.#core.pauses.clear(source)
    return watch.last
  }

  /** Before a Call to an expired Source. */
  async renew(source: SourceRecord): Promise<void> {
    const { running, failures, endedAt } = this.#watch(source)
    const justFailed = failures > 0 && this.#core.clock.elapsed() - endedAt < RECENT_FAILURE_MS
    if (running || !justFailed) await this.check(source)
  }

  settingsChanged(source: SourceRecord): void {
    this.#watch(source).reset()
    if (this.#core.scheduled) void this.check(source)
  }

  announced(source: SourceRecord): void {
    if (!this.#stopped) this.#watch(source).announce()
  }

  /** At start-up and on waking. Expired catalogs go first. */
  checkAll(firstInMs = 0): void {
    const { clock, events, sources } = this.#core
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

  /** When the network returns. */
  retryFailing(): void {
    for (const watch of this.#watches.values()) if (watch.failures > 0) watch.checkIn(0)
  }

  /** Just after start-up or waking: what a list waits for, so as not to come back empty. */
  firstChecks(sourceIds: ReadonlySet<string>): Promise<void> | undefined {
    const { clock, heartbeat } = this.#core
    heartbeat.awakeSince()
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
    if (!watch) this.#watches.set(source, (watch = new Watch(this.#core, source)))
    return watch
  }
}
