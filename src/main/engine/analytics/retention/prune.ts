import { LIMITS, MIB } from '../../../../shared/limits.ts'
import { DAY, HOUR } from '../../../../shared/time.ts'
import type { Core } from '../../core.ts'
import { floorTo } from '../buckets.ts'
import type { Steps } from './batches.ts'
import { pruneCalls, prunePayloads } from './calls.ts'
import { pruneDefinitions } from './definitions.ts'
import { pruneChecks, pruneHistory } from './history.ts'

/** A catalog's lifetime more, since the freshness at a moment rests on the Check before it. */
const CHECK_RETENTION_MS = 30 * DAY + LIMITS.catalogLifetimeMs

export function prunePayloadsToLimit(core: Core): Steps {
  return prunePayloads(core.db, core.settings.get().payload_limit_mib * MIB)
}

export function* pruneEverything(core: Core): Steps {
  const { db, clock, settings } = core
  const callCutoff = floorTo(clock.now() - settings.get().call_retention_days * DAY, HOUR)
  const checkCutoff = clock.now() - CHECK_RETENTION_MS
  yield* pruneCalls(db, callCutoff)
  yield* prunePayloadsToLimit(core)
  yield* pruneChecks(db, checkCutoff)
  yield* pruneHistory(db, Math.min(callCutoff, checkCutoff))
  yield* pruneDefinitions(db, () => core.catalog.storing)
}
