import type { CheckSummary } from '../../../../shared/contract/checks.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { FRESHNESS } from '../../../../shared/explanations.ts'
import { MINUTE } from '../../../../shared/time.ts'
import type { Cancel } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Notices } from '../../base/notices.ts'
import { readLastCheck } from '../../tenant/sources/check-log.ts'
import { expiryOf, isFresh } from '../../tenant/sources/freshness.ts'
import { isChecked, type SourceRecord } from '../../tenant/sources/source.ts'
import type { Heartbeat } from './heartbeat.ts'
import { runCheck, type CheckDeps } from './run-check.ts'
import { announcementGap, delayAfter, ECHO_MS, strainAfter } from './schedule.ts'

export interface WatchDeps extends CheckDeps {
  events: Events
  notices: Notices
  scheduled: boolean
  random: () => number
  heartbeat: Heartbeat
}

/** A catalog that expires this soon after waking or starting does so because we were away. */
const AWAY_GRACE_MS = 2 * MINUTE

/** The Checks of one Source: one at a time, each followed by the timer for the next. */
export class Watch {
  last: CheckSummary | undefined
  running: Promise<unknown> | undefined
  nextAt: Instant | undefined
  failures = 0
  /** By the clock's `elapsed`. */
  endedAt = -Infinity
  readonly #deps: WatchDeps
  readonly #source: SourceRecord
  readonly #onChecked: (summary: CheckSummary) => void
  /** Counts changes of settings: a Check from an earlier generation is discarded. */
  #generation = 0
  #announced = false
  #strain = 0
  #cancelNext: Cancel | undefined
  #cancelExpiry: Cancel | undefined

  constructor(deps: WatchDeps, source: SourceRecord, onChecked: (summary: CheckSummary) => void) {
    this.#deps = deps
    this.#onChecked = onChecked
    this.#source = source
    this.last = readLastCheck(deps.db, source.id)
  }

  /** Starts a Check unless one runs, and waits until one has ended under the latest settings. */
  async check(): Promise<void> {
    if (!this.running && isChecked(this.#source)) this.#start()
    while (this.running) await this.running
  }

  checkIn(delay: number): void {
    const { clock, scheduled } = this.#deps
    if (!scheduled || this.running || !isChecked(this.#source)) return
    this.#cancelNext?.()
    this.nextAt = clock.now() + delay
    this.#cancelNext = clock.after(delay, () => void this.check())
  }

  announce(): void {
    const waited = this.#deps.clock.elapsed() - this.endedAt
    if (waited > ECHO_MS && !this.running) this.#strain = 0
    this.#announced = true
    this.checkIn(Math.max(0, Math.ceil(announcementGap(this.#strain) - waited)))
  }

  /** Discards the running Check and the schedule. */
  reset(): void {
    this.#generation++
    this.running = this.nextAt = undefined
    this.failures = this.#strain = 0
    this.#announced = false
    this.#cancelNext?.()
  }

  stop(): void {
    this.reset()
    this.#cancelExpiry?.()
  }

  /** Freshness needs no timer, but views and Agents have to be told when it runs out. */
  watchExpiry(): void {
    const { clock, scheduled } = this.#deps
    const { observed } = this.#source
    this.#cancelExpiry?.()
    if (!scheduled || !observed || !isFresh(clock.now(), observed)) return
    const expiry = expiryOf(observed)
    this.#cancelExpiry = clock.after(expiry - clock.now(), () => {
      if (clock.now() < expiry) this.watchExpiry()
      else this.#expired(expiry)
    })
  }

  #expired(at: Instant): void {
    const { events, heartbeat, notices } = this.#deps
    const source = this.#source
    events.changed('sources')
    events.changed('catalog')
    if (!isChecked(source) || at - heartbeat.awakeSince() < AWAY_GRACE_MS) return
    notices.raise({
      key: `expired ${source.id} ${at}`,
      title: `${source.name}: catalog expired`,
      body: this.last?.failure?.message ?? FRESHNESS.expired.meaning,
      route: `/sources/${source.id}`,
      muted: source.options.muted,
    })
  }

  #start(): void {
    const { clock, events } = this.#deps
    const generation = this.#generation
    const isCurrent = (): boolean => generation === this.#generation
    const before = this.#source.observed
    const wasFresh = isFresh(clock.now(), before)
    const prompted = this.#announced
    this.#announced = false
    this.#cancelNext?.()
    this.nextAt = undefined
    this.running = runCheck(this.#deps, this.#source, isCurrent).then((summary) => {
      if (!summary || !isCurrent()) return
      if (summary.ok && !wasFresh) events.changed('catalog')
      this.#ended(summary, prompted, this.#source.observed?.versionId !== before?.versionId)
    })
    events.changed('sources')
  }

  #ended(summary: CheckSummary, prompted: boolean, foundChange: boolean): void {
    const { clock, events, random } = this.#deps
    this.running = undefined
    this.last = summary
    this.endedAt = clock.elapsed()
    this.failures = summary.ok ? 0 : this.failures + 1
    if (prompted) this.#strain = strainAfter(this.#strain, foundChange)
    this.#onChecked(summary)
    this.watchExpiry()
    if (this.#announced && summary.ok) this.announce()
    else this.checkIn(delayAfter(this.failures, random()))
    events.changed('sources')
  }
}
