import type { Database } from 'better-sqlite3'
import type { Instant, Reason } from '../../../../shared/domain.ts'
import { SECOND } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Log } from '../../base/log.ts'
import type { Route } from '../../tenant/offers/offers.ts'
import { isCommand, type SourceRecord } from '../../tenant/sources/source.ts'
import type { ClientSession } from '../sessions/client-sessions.ts'
import type { Upstreams } from './upstreams.ts'

interface PausesDeps {
  db: Database
  clock: Clock
  events: Events
  log: Log
  upstreams: Upstreams
}

const FAILURES_TO_PAUSE = 3
const PAUSE_MS = 30 * SECOND

/** Failures of the way to a Tool, as opposed to answers from it. */
const COUNTED: ReadonlySet<Reason | null> = new Set<Reason>([
  'not_sent',
  'refused',
  'timeout',
  'connection_lost',
  'invalid_response',
  'result_too_large',
])

interface Streak {
  failures: number
  until?: Instant
  /** The one Call let through after the pause. */
  trial?: object | undefined
  /** Whose processes failed. Undefined when the failures concern everybody. */
  failedFor?: WeakSet<object> | undefined
}

/** Who makes a Call. */
interface Caller {
  session?: ClientSession | undefined
}

/** What stands for the caller's process, if the Source has one for each session or Agent. */
function processOf(source: SourceRecord, caller: Caller | undefined): object | undefined {
  const { share } = source.options
  if (!caller || !isCommand(source) || share === 'all') return undefined
  return (share === 'agent' ? caller.session?.agent : caller.session) ?? source
}

/** Keeps Agents from hammering a Tool that cannot be reached. A failing process pauses it only for its users. */
export class Pauses {
  readonly #deps: PausesDeps
  readonly #streaks = new Map<string, Map<string, Streak>>()

  constructor(deps: PausesDeps) {
    this.#deps = deps
    deps.upstreams.renewed.on((source) => this.clear(source))
    const running = deps.db
      .prepare<[Instant], [string, string, Instant]>(
        'SELECT source_id, native_name, until FROM pauses WHERE until > ?',
      )
      .raw()
    for (const [sourceId, nativeName, until] of running.all(deps.clock.now())) {
      this.#of(sourceId).set(nativeName, { failures: FAILURES_TO_PAUSE, until })
    }
  }

  /** Without a caller: whether it is paused for anybody. */
  isPaused(route: Route, now: Instant, caller?: Caller): boolean {
    const streak = this.#streakFor(route, caller)
    return streak !== undefined && (streak.trial !== undefined || holds(streak, now))
  }

  of(source: SourceRecord): { nativeName: string; until: Instant }[] {
    const now = this.#deps.clock.now()
    return [...this.#of(source.id)].flatMap(([nativeName, streak]) =>
      holds(streak, now) ? [{ nativeName, until: streak.until }] : [],
    )
  }

  /** `call` was admitted. After a pause it is the trial, and others wait for its end. */
  begin(route: Route, call: object, caller?: Caller): void {
    const streak = this.#streakFor(route, caller)
    if (streak?.until !== undefined) streak.trial = call
  }

  end(
    route: Route,
    call: object,
    {
      reason,
      sent,
      sessionRenewed,
    }: { reason: Reason | null; sent: boolean; sessionRenewed?: true },
    caller?: Caller,
  ): void {
    const streak = this.#streakFor(route, caller)
    if (streak?.trial === call) streak.trial = undefined
    // The Agent has just been told that calling again will work.
    if (COUNTED.has(reason) && !sessionRenewed) this.#failed(route, caller)
    else if (streak && sent && reason !== 'cancelled' && reason !== 'interrupted') {
      this.#lift(route.source, route.nativeName)
    }
  }

  clear(source: SourceRecord): void {
    for (const nativeName of this.#of(source.id).keys()) this.#lift(source, nativeName)
  }

  #streakFor({ source, nativeName }: Route, caller: Caller | undefined): Streak | undefined {
    const streak = this.#streaks.get(source.id)?.get(nativeName)
    const process = streak?.failedFor && processOf(source, caller)
    return process && !streak.failedFor?.has(process) ? undefined : streak
  }

  #failed({ source, nativeName }: Route, caller: Caller | undefined): void {
    const now = this.#deps.clock.now()
    const process = processOf(source, caller)
    const streak: Streak = this.#of(source.id).get(nativeName) ?? {
      failures: 0,
      failedFor: new WeakSet(),
    }
    streak.failedFor = process && streak.failedFor?.add(process)
    this.#of(source.id).set(nativeName, streak)
    if (++streak.failures < FAILURES_TO_PAUSE || holds(streak, now)) return
    streak.until = now + PAUSE_MS
    this.#record('INSERT INTO pauses VALUES (?, ?, ?, ?)', [
      source.id,
      nativeName,
      now,
      streak.until,
    ])
    setTimeout(() => this.#deps.events.changed('sources'), PAUSE_MS).unref()
  }

  #lift(source: SourceRecord, nativeName: string): void {
    const now = this.#deps.clock.now()
    const until = this.#of(source.id).get(nativeName)?.until ?? now
    this.#of(source.id).delete(nativeName)
    if (until <= now) return
    const sql = 'UPDATE pauses SET until = ? WHERE source_id = ? AND native_name = ? AND until > ?'
    this.#record(sql, [now, source.id, nativeName, now])
  }

  /** Pauses work from memory; the rows let them be explained later. */
  #record(sql: string, values: unknown[]): void {
    const { db, events, log } = this.#deps
    events.changed('sources')
    try {
      db.prepare(sql).run(...values)
    } catch (error) {
      log.error({ err: error }, 'Could not record a pause')
    }
  }

  #of(sourceId: string): Map<string, Streak> {
    let streaks = this.#streaks.get(sourceId)
    if (!streaks) this.#streaks.set(sourceId, (streaks = new Map<string, Streak>()))
    return streaks
  }
}

/** A clock that went back does not stretch a pause. */
function holds(streak: Streak, now: Instant): streak is Streak & { until: Instant } {
  return streak.until !== undefined && now < streak.until && now >= streak.until - PAUSE_MS
}
