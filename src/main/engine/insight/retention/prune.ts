import type { Database } from 'better-sqlite3'
import { LIMITS, MIB } from '../../../../shared/limits.ts'
import { DAY, HOUR } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Records } from '../../live/calls/records.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import { floorTo } from '../tally/buckets.ts'
import type { Tally } from '../tally/tally.ts'
import { deleteInBatches, type Steps } from './batches.ts'
import { pruneCalls, prunePayloads, pruneSessions } from './calls.ts'
import { pruneDefinitions } from './definitions.ts'
import { pruneChecks, pruneHistory } from './history.ts'
import { foldMadeUpNames } from './made-up-names.ts'

export interface RetentionDeps {
  db: Database
  clock: Clock
  settings: SettingsStore
  catalog: Catalog
  records: Records
  tally: Tally
}

/** A catalog's lifetime more, since the freshness at a moment rests on the Check before it. */
const CHECK_RETENTION_MS = 30 * DAY + LIMITS.catalogLifetimeMs

/** However short the retention of Calls, a client may come back to its MCP session for this long. */
const HTTP_SESSION_RETENTION_MS = 30 * DAY

export function prunePayloadsToLimit(deps: RetentionDeps): Steps {
  return prunePayloads(deps.db, deps.settings.get().payload_limit_mib * MIB)
}

export function* pruneEverything(deps: RetentionDeps): Steps {
  const { db, catalog, clock, settings } = deps
  const callCutoff = floorTo(clock.now() - settings.get().call_retention_days * DAY, HOUR)
  const checkCutoff = clock.now() - CHECK_RETENTION_MS
  yield* pruneCalls(db, callCutoff)
  // The rest of the kept Traffic goes with its Calls.
  const handshakes = 'DELETE FROM traffic WHERE kept_for IS NULL AND at < @callCutoff'
  yield* deleteInBatches(db, handshakes, { callCutoff })
  deps.records.noteLiveSessions()
  yield* pruneSessions(db, callCutoff, clock.now() - HTTP_SESSION_RETENTION_MS)
  yield* foldMadeUpNames(db, deps.tally, callCutoff)
  yield* prunePayloadsToLimit(deps)
  yield* pruneChecks(db, checkCutoff)
  yield* pruneHistory(db, Math.min(callCutoff, checkCutoff))
  catalog.sessionLists.prune(checkCutoff)
  yield* pruneDefinitions(db, () => catalog.storing, catalog.sessionLists)
}
