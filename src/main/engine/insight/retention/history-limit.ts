import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { MINUTE } from '../../../../shared/time.ts'
import { HISTORY_LIMITS } from '../../../../shared/words/history.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Log } from '../../base/log.ts'
import { turns } from '../../base/pacing.ts'
import type { Checks } from '../../live/checks/checks.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import { markDropped, storedBytes } from '../../tenant/catalog/history-size.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { deleteInBatches, runSteps, type Steps, type StepsDeps } from './batches.ts'
import { pruneDefinitions } from './definitions.ts'

interface HistoryLimitDeps extends StepsDeps {
  clock: Clock
  events: Events
  log: Log
  scheduled: boolean
  sources: Sources
  catalog: Catalog
  checks: Checks
}

/** Dropping starts at this share of the limit: sizes are estimates, and Checks go on meanwhile. */
const FULL_SHARE = 15 / 16
/** A history is cut back to this share, so that it need not be measured at each Check. */
const KEPT_SHARE = 13 / 16
/** Checks get at most this share of what is kept, and catalog versions all the rest. */
const CHECKS_SHARE = 1 / 4
const CHECKS_PER_STEP = 2000
/** Out of the way of start-up and the first Checks. */
const FIRST_PASS_MS = MINUTE

/** The newest records that fit a budget. `cut` is the oldest of them, if older ones do not fit. */
interface Fitting {
  bytes: number
  cut?: { id: number; at: Instant } | undefined
}

function* fittingChecks(db: Database, source: string, budget: number): Generator<void, Fitting> {
  const older = db.prepare<object, { id: number; at: Instant; text: number }>(
    `SELECT id, finished_at AS at, coalesce(octet_length(server_json), 0) +
       coalesce(octet_length(warnings_json), 0) + coalesce(octet_length(failure_json), 0) AS text
     FROM checks WHERE source_id = @source AND finished_at <= @at AND (finished_at < @at OR id < @id)
     ORDER BY finished_at DESC, id DESC LIMIT ${CHECKS_PER_STEP}`,
  )
  let bytes = 0
  for (let oldest = { id: 0, at: Number.MAX_SAFE_INTEGER }; ; yield) {
    const rows = older.all({ source, id: oldest.id, at: oldest.at })
    for (const row of rows) {
      const size = storedBytes('check', row.text)
      if (bytes > 0 && bytes + size > budget) return { bytes, cut: oldest }
      bytes += size
      oldest = row
    }
    if (rows.length < CHECKS_PER_STEP) return { bytes }
  }
}

/** A definition that several versions share counts once. The newest version always fits. */
function* fittingVersions(db: Database, source: string, budget: number): Generator<void, Fitting> {
  const versions = db
    .prepare<[string], { id: number; at: Instant }>(
      'SELECT id, at FROM catalog_versions WHERE source_id = ? ORDER BY id DESC',
    )
    .all(source)
  const entriesOf = db.prepare<
    object,
    { row: 'tool' | 'item'; id: number; text: number; definitionText: number }
  >(
    `SELECT row, definition_id AS id, text,
       octet_length(json) + coalesce(octet_length(description), 0) AS definitionText
     FROM (
       SELECT 'tool' AS row, definition_id,
         octet_length(native_name) + coalesce(octet_length(verdict_json), 0) AS text
       FROM catalog_tools WHERE version_id = @id
       UNION ALL
       SELECT 'item', definition_id, octet_length(native_name) FROM catalog_items WHERE version_id = @id
     ) JOIN definitions ON definitions.id = definition_id`,
  )
  const counted = new Set<number>()
  let bytes = 0
  for (const [index, version] of versions.entries()) {
    let size = storedBytes('version', 0)
    for (const { row, id, text, definitionText } of entriesOf.all({ id: version.id })) {
      size += storedBytes(row, text)
      if (!counted.has(id)) size += storedBytes('definition', definitionText)
      counted.add(id)
    }
    if (index > 0 && bytes + size > budget) return { bytes, cut: versions[index - 1] }
    bytes += size
    yield
  }
  return { bytes }
}

/** Keeps the last Check and the last success before the cut: the state at the cut rests on them. */
function* dropChecks(db: Database, source: string, before: Instant): Steps {
  const last = (condition: string): string =>
    `(SELECT id FROM checks WHERE source_id = @source AND finished_at < @before AND ${condition}
      ORDER BY finished_at DESC, id DESC LIMIT 1)`
  markDropped(db, source, 'checks_before', before)
  yield* deleteInBatches(
    db,
    `DELETE FROM checks WHERE source_id = @source AND finished_at < @before
     AND id IS NOT ${last('TRUE')} AND id IS NOT ${last('version_id IS NOT NULL')}`,
    { source, before },
  )
}

/** One at a time and oldest first, since each takes up to 4,096 rows of Tools with it. */
function* dropVersions(db: Database, source: string, kept: { id: number; at: Instant }): Steps {
  const dropOldest = db.prepare(
    `DELETE FROM catalog_versions WHERE source_id = @source AND id < @id
     AND id IS NOT (SELECT version_id FROM sources WHERE id = @source) ORDER BY at LIMIT 1`,
  )
  markDropped(db, source, 'versions_before', kept.at)
  while (dropOldest.run({ source, id: kept.id }).changes > 0) yield
}

/** Pauses while a catalog is being stored, since no version refers to its definitions yet. */
function* dropUnusedDefinitions(db: Database, catalog: Catalog): Steps {
  const steps = pruneDefinitions(db, () => false, catalog.sessionLists)
  while (catalog.storing || !steps.next().done) yield
}

/**
 * Keeps each Source's Checks and catalog versions within `limit` bytes, by dropping the oldest.
 * Definitions that an approval or a retained Call uses stay, on top of that. The returned
 * function stops it.
 */
export function limitHistory(
  deps: HistoryLimitDeps,
  limit: number = HISTORY_LIMITS.bytes,
): () => Promise<void> {
  const { catalog, checks, clock, db, events, log, sources } = deps
  /** How many bytes each Source may still write before it is measured again. */
  const room = new Map<SourceRecord, number>()
  const queued = new Set<SourceRecord>()
  const inTurn = turns()

  function* trim(source: SourceRecord): Steps {
    const budget = limit * KEPT_SHARE
    // Checks that end from here on are taken off the room as they come.
    room.set(source, 0)
    const checked = yield* fittingChecks(db, source.id, budget * CHECKS_SHARE)
    const versions = yield* fittingVersions(db, source.id, budget - checked.bytes)
    room.set(source, (room.get(source) ?? 0) + limit * FULL_SHARE - checked.bytes - versions.bytes)
    if (checked.cut) yield* dropChecks(db, source.id, checked.cut.at)
    if (versions.cut) yield* dropVersions(db, source.id, versions.cut)
    if (checked.cut ?? versions.cut) events.changed('catalog')
    if (versions.cut) yield* dropUnusedDefinitions(db, catalog)
  }

  function trimSoon(source: SourceRecord): void {
    if (queued.has(source)) return
    queued.add(source)
    inTurn(() => {
      queued.delete(source)
      return runSteps(deps, trim(source))
    }).catch((error: unknown) => log.warn({ err: error }, 'Could not limit a history'))
  }

  checks.checked.on(({ source, writtenBytes, foundChange }) => {
    const before = room.get(source)
    if (before === undefined) {
      if (foundChange) trimSoon(source)
      return
    }
    room.set(source, before - writtenBytes)
    // Early enough that another Check of this size still fits.
    if (before < 2 * writtenBytes) trimSoon(source)
  })
  const trimAll = (): void => sources.ever().forEach(trimSoon)
  const cancel = deps.scheduled ? clock.after(FIRST_PASS_MS, trimAll) : undefined
  return async () => {
    cancel?.()
    // A command that opened the folder itself has no later chance to finish.
    if (!deps.scheduled) await inTurn(() => Promise.resolve())
  }
}
