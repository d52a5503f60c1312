import type { Database, Statement } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { MINUTE } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { RuleRecord } from '../../tenant/rules/matching.ts'
import { SlidingWindow } from './sliding-window.ts'

export interface Exhausted {
  rule: RuleRecord
  retryInMs: number
}

/** What one Call takes of the limits that it matches. */
export interface Allowance {
  /** Call this inside a commit that comes before the Call is sent. */
  write: () => void
  /** The Call was not sent after all. */
  giveBack(): void
}

const isLimit = ({ action }: RuleRecord): boolean => action === 'limit'

/** Counts each Agent's Calls against each `limit` rule. Only a Call that is sent counts. */
export class RateLimits {
  readonly #clock: Clock
  readonly #windows = new WeakMap<RuleRecord, Map<string, SlidingWindow>>()
  readonly #earlier: Statement<[Instant, Instant, string, string], Instant>
  readonly #sql: Record<'use' | 'prune', Statement>

  constructor({ db, clock }: { db: Database; clock: Clock }) {
    this.#clock = clock
    this.#earlier = db
      .prepare<[Instant, Instant, string, string], Instant>(
        `SELECT at FROM limit_uses CROSS JOIN calls ON calls.id = call_id
         WHERE at > ? AND at <= ? AND rule_id = ? AND agent_id = ? AND sent ORDER BY at`,
      )
      .pluck()
    this.#sql = {
      use: db.prepare('INSERT OR IGNORE INTO limit_uses VALUES (?, ?, ?, ?)'),
      prune: db.prepare('DELETE FROM limit_uses WHERE at <= ?'),
    }
  }

  /** Of the limits among `rules`, the one that the Agent has to wait longest for. Counts nothing. */
  exhausted(agentId: string, rules: readonly RuleRecord[]): Exhausted | undefined {
    let longest: Exhausted | undefined
    for (const rule of rules) {
      if (!isLimit(rule)) continue
      const retryInMs = this.#windowOf(rule, agentId).waitAt(this.#clock.elapsed())
      if (retryInMs > (longest?.retryInMs ?? 0)) longest = { rule, retryInMs }
    }
    return longest
  }

  /** Call this in the same turn as `exhausted`, so that parallel Calls cannot overshoot. */
  take(callId: number, agentId: string, rules: readonly RuleRecord[]): Allowance | undefined {
    if (!rules.some(isLimit)) return undefined
    const limits = rules.filter(isLimit)
    const windows = limits.map((rule) => this.#windowOf(rule, agentId))
    const [now, elapsed] = [this.#clock.now(), this.#clock.elapsed()]
    for (const window of windows) window.take(elapsed)
    return {
      write: () => {
        this.#sql.prune.run(now - MINUTE)
        for (const { id } of limits) this.#sql.use.run(now, callId, id, agentId)
      },
      giveBack: () => windows.forEach((window) => window.giveBack(elapsed)),
    }
  }

  #windowOf(rule: RuleRecord, agentId: string): SlidingWindow {
    let byAgent = this.#windows.get(rule)
    if (!byAgent) this.#windows.set(rule, (byAgent = new Map<string, SlidingWindow>()))
    let window = byAgent.get(agentId)
    if (window) return window
    window = new SlidingWindow(rule.per_minute ?? Infinity)
    const [now, elapsed] = [this.#clock.now(), this.#clock.elapsed()]
    for (const at of this.#earlier.all(now - MINUTE, now, rule.id, agentId)) {
      window.take(elapsed - (now - at))
    }
    byAgent.set(agentId, window)
    return window
  }
}
