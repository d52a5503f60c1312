import { createHash } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import type { CheckSummary } from '../../../../shared/contract/checks.ts'
import { VERSION } from '../../../../shared/version.ts'
import type { Clock } from '../../base/clock.ts'
import type { Log } from '../../base/log.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import { explainStoreError } from '../../base/store/errors.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import { storedBytes } from '../../tenant/catalog/history-size.ts'
import { insertVersion, type PreparedVersion, readVersion } from '../../tenant/catalog/versions.ts'
import type { JudgingContext } from '../../tenant/compatibility/verdict.ts'
import { writeCheck } from '../../tenant/sources/check-log.ts'
import { writeObservation } from '../../tenant/sources/rows.ts'
import type { ObservedCatalog, SourceRecord } from '../../tenant/sources/source.ts'
import type { Listing } from '../../upstream/types.ts'
import type { Upstreams } from '../upstreams/upstreams.ts'
import { CheckReport, judgingContext, withoutCredentials } from './summary.ts'

export interface CheckDeps {
  db: Database
  clock: Clock
  log: Log
  masker: Masker
  catalog: Catalog
  approvals: Approvals
  upstreams: Upstreams
}

/** A Check that ran to its end under the Source's present settings. */
export interface FinishedCheck {
  source: SourceRecord
  summary: CheckSummary
  /** Whether it stored a new catalog version. */
  foundChange: boolean
  /** About how much it added to the Source's history. */
  writtenBytes: number
}

function finished(source: SourceRecord, summary: CheckSummary, versionBytes = 0): FinishedCheck {
  const { server, warnings, failure } = summary
  const text = Buffer.byteLength(JSON.stringify([server, warnings, failure]))
  const writtenBytes = storedBytes('check', text) + versionBytes
  return { source, summary, foundChange: versionBytes > 0, writtenBytes }
}

/** A hash of all that verdicts depend on, Toolwatch's version included. A match needs no judging. */
async function fingerprintOf(listing: Listing, context: JudgingContext): Promise<string> {
  const digest = createHash('sha256').update(VERSION + JSON.stringify(context))
  await mapInSlices(listing.tools, ({ json }) => digest.update(json).update('\n'))
  return digest.digest('base64url')
}

/** Replaces the catalog whole, or confirms the present one, in one transaction. */
function commitSuccess(
  deps: CheckDeps,
  source: SourceRecord,
  report: CheckReport,
  found: (PreparedVersion | ObservedCatalog) & { fingerprint: string },
): FinishedCheck {
  const { db, catalog } = deps
  const previous = source.observed
  const { hash, compatibleCount, fingerprint } = found
  const toolCount = 'rows' in found ? found.rows.length : found.toolCount
  const summary = report.succeeded(toolCount)
  const at = Date.parse(summary.finished_at)

  const observed = db.transaction((): ObservedCatalog => {
    const kept = previous?.hash === hash ? previous : undefined
    const versionId =
      'rows' in found
        ? (kept?.versionId ?? insertVersion(db, source.id, found, at))
        : found.versionId
    const next = { at, versionId, hash, toolCount, compatibleCount, fingerprint }
    writeObservation(db, source.id, next)
    writeCheck(db, source.id, summary, versionId)
    if (!previous && source.options.review_changes)
      deps.approvals.approveFirst(source, readVersion(db, versionId))
    return next
  })()

  source.observed = observed
  if (!('rows' in found) || observed.versionId === previous?.versionId)
    return finished(source, summary)
  catalog.refresh(source, {
    source,
    versionId: observed.versionId,
    previousVersionId: previous?.versionId,
  })
  return finished(source, summary, found.addedBytes)
}

/** One Check of a Source. Nothing is kept of it, and it gives undefined, once `isCurrent` is false. */
export async function runCheck(
  deps: CheckDeps,
  source: SourceRecord,
  isCurrent: () => boolean,
): Promise<FinishedCheck | undefined> {
  const { catalog, db, masker } = deps
  const report = new CheckReport(deps.clock, masker.mask)
  try {
    const listing = (report.listing = await deps.upstreams.of(source).list())
    const context = judgingContext(source.options.contract, source.target, listing)
    const fingerprint = await fingerprintOf(listing, context)
    if (!isCurrent()) return undefined
    if (source.observed?.fingerprint === fingerprint)
      return commitSuccess(deps, source, report, source.observed)

    const { judgeCatalog } = await import('../../tenant/compatibility/index.ts')
    const judged = await judgeCatalog(await withoutCredentials(listing.tools, masker), context)
    if (!isCurrent()) return undefined
    return await catalog.withPrepared(judged, (version) =>
      isCurrent() ? commitSuccess(deps, source, report, { ...version, fingerprint }) : undefined,
    )
  } catch (error) {
    if (!isCurrent()) return undefined
    const summary = report.failed(explainStoreError(error, db.name))
    deps.log.info({ source: source.name, failure: summary.failure }, 'A Check failed')
    try {
      writeCheck(db, source.id, summary, null)
    } catch (storeError) {
      deps.log.error({ err: storeError }, 'Could not record a Check')
    }
    return finished(source, summary)
  }
}
