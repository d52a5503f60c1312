import { createHash } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import type { CheckSummary } from '../../../../shared/contract/checks.ts'
import { VERSION } from '../../../../shared/version.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import { storedBytes } from '../../tenant/catalog/history-size.ts'
import { itemsDiffer, typesIn, writeItemRows } from '../../tenant/catalog/items.ts'
import {
  insertVersion,
  type PreparedVersion,
  readRows,
  type StoredTools,
  versionOf,
} from '../../tenant/catalog/versions.ts'
import { JUDGING_EDITION } from '../../tenant/compatibility/verdict.ts'
import { writeCheck } from '../../tenant/sources/check-log.ts'
import { writeObservation } from '../../tenant/sources/rows.ts'
import type { ObservedCatalog, SourceRecord } from '../../tenant/sources/source.ts'
import type { Listing } from '../../upstream/types.ts'
import type { Lease } from '../upstreams/lease.ts'
import type { LeaseItems } from './lease-items.ts'
import { type CheckReport, judgingContext, withoutCredentials } from './summary.ts'
import { surfaceRecordOf } from './surface.ts'

export interface FindingsDeps {
  db: Database
  catalog: Catalog
  approvals: Approvals
  items: LeaseItems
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

/** A catalog to replace the present one, or the present one to confirm. */
export type FoundCatalog = (PreparedVersion | ObservedCatalog) & { fingerprint: string }

export function finished(
  source: SourceRecord,
  summary: CheckSummary,
  versionBytes = 0,
): FinishedCheck {
  const { server, warnings, failure } = summary
  const text = Buffer.byteLength(JSON.stringify([server, warnings, failure]))
  const writtenBytes = storedBytes('check', text) + versionBytes
  return { source, summary, foundChange: versionBytes > 0, writtenBytes }
}

/** A hash of all that verdicts depend on, Toolwatch's version included. A match needs no judging. */
export async function fingerprintOf(source: SourceRecord, listing: Listing): Promise<string> {
  const context = judgingContext(source.options.contract, source.target, listing)
  const digest = createHash('sha256').update(VERSION + JUDGING_EDITION + JSON.stringify(context))
  await mapInSlices(listing.tools, ({ json }) => digest.update(json).update('\n'))
  return digest.digest('base64url')
}

/** Judges a list and stores its definitions, which are safe from pruning only until `use` returns. */
export async function withJudged<Result>(
  catalog: Catalog,
  { source, masker }: Lease,
  listing: Listing,
  use: (stored: StoredTools) => Result,
): Promise<Result> {
  const context = judgingContext(source.options.contract, source.target, listing)
  const { judgeCatalog } = await import('../../tenant/compatibility/index.ts')
  const judged = await judgeCatalog(await withoutCredentials(listing.tools, masker), context)
  return catalog.withStored(judged, use)
}

/** Replaces the catalog whole, or confirms the present one, in one transaction. */
export function commitSuccess(
  deps: FindingsDeps,
  lease: Lease,
  report: CheckReport,
  listing: Listing,
  found: FoundCatalog,
): FinishedCheck {
  const { db, catalog } = deps
  const { source } = lease
  const previous = source.observed
  const { hash: catalogHash, compatibleCount, fingerprint } = found
  const toolCount = 'rows' in found ? found.rows.length : found.toolCount
  const summary = report.succeeded(toolCount)
  const at = Date.parse(summary.finished_at)

  const items = deps.items.found(lease)
  const retained = catalog.itemRowsOf(source)
  const firstRead = typesIn(items.rows).filter(([type]) => !retained[type])
  const isSame = previous?.hash === catalogHash && !itemsDiffer(retained, items.rows)
  let versionBytes = 0

  function storeVersion(): number {
    if (isSame) {
      if (firstRead.length > 0) writeItemRows(db, previous.versionId, items.rows)
      return previous.versionId
    }
    const version = 'rows' in found ? found : versionOf(readRows(db, found.versionId), 0)
    const id = insertVersion(db, source.id, version, at)
    versionBytes = version.addedBytes + items.definitionBytes + writeItemRows(db, id, items.rows)
    return id
  }

  const [observed, showSurface] = db.transaction((): [ObservedCatalog, () => void] => {
    const versionId = storeVersion()
    const next = { at, versionId, hash: catalogHash, toolCount, compatibleCount, fingerprint }
    writeObservation(db, source.id, next)
    writeCheck(db, source.id, summary, versionId)
    if (source.options.review_changes && (!previous || firstRead.length > 0)) {
      const tools = !previous && { tool: readRows(db, versionId) }
      deps.approvals.approveFirstOfCatalog(source, { ...Object.fromEntries(firstRead), ...tools })
    }
    return [next, catalog.surfaces.write(source, surfaceRecordOf(catalog, lease, listing))]
  })()

  source.observed = observed
  showSurface()
  items.settle()
  const { versionId } = observed
  if (!isSame)
    catalog.refresh(source, { source, versionId, previousVersionId: previous?.versionId })
  else if (firstRead.length > 0) catalog.refreshItems(source)
  return finished(source, summary, versionBytes)
}
