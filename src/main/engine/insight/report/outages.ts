import type { Database } from 'better-sqlite3'
import type { Report } from '../../../../shared/contract/report.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { timestamp } from '../../../../shared/time.ts'
import { mapInSlices } from '../../base/pacing.ts'
import { readLastFailure } from '../../tenant/sources/check-log.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Span, StateSpan } from '../timeline/intervals.ts'

/** Waiting this long for the first Check after adding, starting or waking is no outage. */
const FIRST_CHECK_MS = LIMITS.commandStartMs + LIMITS.checkMs

/** `ms` leaves out the time in which Toolwatch was not running. */
interface Outage extends Span {
  ms: number
  withheldMs: number
  /** The end of the last part in which Checks were failing. */
  failingUntil: Instant | undefined
}

export function timed({ since, until }: Span): Report['downtime'][number] {
  return { since: timestamp(since), until: timestamp(until), duration_ms: until - since }
}

/** Joins each run of spans in which the Source was failing or had no current catalog. */
function outagesIn(spans: readonly StateSpan[]): Outage[] {
  const runs: Outage[] = []
  let open: Outage | undefined
  for (const { state, failing, since, until } of spans) {
    // An outage goes on through our own downtime, but that time is not counted against it.
    if (state === 'not_running') continue
    const withheld = state === 'expired' || state === 'not_observed'
    if (!failing && (!withheld || until - since <= FIRST_CHECK_MS)) {
      open = undefined
      continue
    }
    if (!open) runs.push((open = { since, until, ms: 0, withheldMs: 0, failingUntil: undefined }))
    open.until = until
    open.ms += until - since
    if (withheld) open.withheldMs += until - since
    if (failing) open.failingUntil = until
  }
  return runs
}

/** Gives a reader of the Agents that held a Source at any time in a span. */
export function holderReader(
  db: Database,
): (sourceId: string, span: Span) => { id: string; name: string }[] {
  const holders = db.prepare<object, { id: string; name: string }>(
    `SELECT id, name FROM agents WHERE id IN (
       SELECT agent_id FROM assignments
       WHERE source_id = @id AND since < @until AND (until IS NULL OR until > @since))
     ORDER BY name COLLATE NOCASE`,
  )
  return (id, { since, until }) => holders.all({ id, since, until })
}

/** Newest first. One that lasts until `now` is ongoing. */
export async function readOutages(
  db: Database,
  sources: readonly SourceRecord[],
  statesOf: (source: SourceRecord) => StateSpan[],
  now: Instant,
): Promise<Report['outages']> {
  const holdersOf = holderReader(db)
  const outagesOf = (source: SourceRecord): Report['outages'] =>
    outagesIn(statesOf(source)).map(({ ms, withheldMs, failingUntil, ...span }) => ({
      source_id: source.id,
      source_name: source.name,
      ...timed(span),
      duration_ms: ms,
      withheld_ms: withheldMs,
      ongoing: span.until === now,
      cause:
        failingUntil === undefined ? null : (readLastFailure(db, source.id, failingUntil) ?? null),
      agents: holdersOf(source.id, span),
    }))
  const outages = (await mapInSlices(sources, outagesOf)).flat()
  return outages.sort((a, b) => Date.parse(b.since) - Date.parse(a.since))
}
