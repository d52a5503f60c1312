import { createHash, hash } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import { canonicalJson, objectOf, parseObject } from '../../../../mcp/json.ts'
import { META_KEY } from '../../../../mcp/meta.ts'
import type { CheckSummary } from '../../../../shared/contract/checks.ts'
import { VERSION } from '../../../../shared/version.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import { storedBytes } from '../../tenant/catalog/history-size.ts'
import type { Surface, SurfaceRecord } from '../../tenant/catalog/surfaces.ts'
import {
  insertVersion,
  type PreparedVersion,
  readVersion,
  type StoredTools,
} from '../../tenant/catalog/versions.ts'
import { JUDGING_EDITION } from '../../tenant/compatibility/verdict.ts'
import { writeCheck } from '../../tenant/sources/check-log.ts'
import { writeObservation } from '../../tenant/sources/rows.ts'
import type { ObservedCatalog, SourceRecord } from '../../tenant/sources/source.ts'
import type { ListedTool, Listing } from '../../upstream/types.ts'
import type { Lease } from '../upstreams/lease.ts'
import { type CheckReport, judgingContext, withoutCredentials } from './summary.ts'

export interface FindingsDeps {
  db: Database
  catalog: Catalog
  approvals: Approvals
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

function targetHashOf(source: SourceRecord): string {
  return hash('sha256', canonicalJson(source.target), 'base64url')
}

/** The Source's surface, if it and the catalog were found with the present contract and target. */
export function settledSurface(catalog: Catalog, source: SourceRecord): SurfaceRecord | undefined {
  const record = catalog.surfaces.of(source)
  const isSettled =
    record?.contract === source.options.contract && record.targetHash === targetHashOf(source)
  return isSettled ? record : undefined
}

function surfaceIn({ source, masker }: Lease, listing: Listing, before?: Surface): Surface {
  const greeting = parseObject(masker.maskCredentials(listing.greetingJson)) ?? {}
  const capabilities = objectOf(greeting.capabilities)
  const isExtended = source.options.contract === 'extended'
  const masked = (entries: ListedTool[] | undefined): ListedTool[] | undefined =>
    entries?.map(({ name, json }) => ({ name, json: masker.maskCredentials(json) }))
  const { instructions } = greeting
  return {
    revision: listing.protocolVersion,
    capabilities: isExtended ? capabilities : { tools: objectOf(capabilities.tools) },
    serverInfo: objectOf(objectOf(greeting._meta)[META_KEY.serverInfo] ?? greeting.serverInfo),
    instructions: isExtended && typeof instructions === 'string' ? instructions : undefined,
    prompts: masked(listing.prompts) ?? before?.prompts ?? [],
    templates: masked(listing.templates) ?? before?.templates ?? [],
  }
}

/**
 * A session's handshake depends on its client and folder, so it does not replace the one that
 * Toolwatch's own copy gave. Only a new version of the server brings new instructions.
 */
function recordOf(catalog: Catalog, lease: Lease, listing: Listing): SurfaceRecord {
  const { source, isOwn } = lease
  const settled = settledSurface(catalog, source)
  const surface = surfaceIn(lease, listing, settled?.surface)
  const serverVersion = listing.server.version
  if (isOwn || !settled) {
    const { contract } = source.options
    return { surface, contract, targetHash: targetHashOf(source), serverVersion, byOwnCopy: isOwn }
  }
  const { prompts, templates, serverInfo, instructions } = surface
  const renewed = serverVersion !== settled.serverVersion && { serverInfo, instructions }
  return {
    ...settled,
    serverVersion,
    surface: { ...settled.surface, prompts, templates, ...renewed },
  }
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

  const [observed, showSurface] = db.transaction((): [ObservedCatalog, () => void] => {
    const kept = previous?.hash === catalogHash ? previous : undefined
    const versionId =
      'rows' in found
        ? (kept?.versionId ?? insertVersion(db, source.id, found, at))
        : found.versionId
    const next = { at, versionId, hash: catalogHash, toolCount, compatibleCount, fingerprint }
    writeObservation(db, source.id, next)
    writeCheck(db, source.id, summary, versionId)
    if (!previous && source.options.review_changes)
      deps.approvals.approveFirst(source, readVersion(db, versionId))
    return [next, catalog.surfaces.write(source, recordOf(catalog, lease, listing))]
  })()

  source.observed = observed
  showSurface()
  if (!('rows' in found) || observed.versionId === previous?.versionId)
    return finished(source, summary)
  catalog.refresh(source, {
    source,
    versionId: observed.versionId,
    previousVersionId: previous?.versionId,
  })
  return finished(source, summary, found.addedBytes)
}
