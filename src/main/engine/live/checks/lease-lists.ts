import { hash } from 'node:crypto'
import { canonicalJson } from '../../../../mcp/json.ts'
import type { Clock } from '../../base/clock.ts'
import { type Events, Signal } from '../../base/events.ts'
import { type LiveList, type SessionList, withChanges } from '../../tenant/catalog/session-lists.ts'
import {
  readRows,
  type StoredTools,
  toolOfRow,
  type ToolRow,
  versionOf,
} from '../../tenant/catalog/versions.ts'
import type { Listing } from '../../upstream/types.ts'
import type { Lease } from '../upstreams/lease.ts'
import {
  commitSuccess,
  type FindingsDeps,
  type FinishedCheck,
  fingerprintOf,
  type FoundCatalog,
  settledSurface,
  withJudged,
} from './findings.ts'
import type { CheckReport } from './summary.ts'

export interface LeaseListsDeps extends FindingsDeps {
  clock: Clock
  events: Events
}

interface LeaseList extends LiveList {
  fingerprint: string
}

/** What a lease's list says of the catalog. */
export interface Comparison {
  isFirst: boolean
  /** Whether the catalog is out of date by this list. */
  differs: boolean
  /** Records the list as a successful Check. */
  commit(report: CheckReport): FinishedCheck
}

/** All that a list may depend on, besides the server itself. */
function viewpointOf({ source, client, launch, masker }: Lease): string {
  const told = client ? [client.revision, client.info?.name ?? null, client.capabilities] : null
  const place = launch ? [launch.folder, launch.args.map(masker.mask)] : null
  return hash('sha256', canonicalJson([source.options.contract, told, place]), 'base64url')
}

/**
 * Keeps what each lease has listed, and tells a change of the server from a difference between
 * clients. It never compares a session's list with the catalog, but with an earlier list from the
 * same viewpoint: the same process's, or else the one stored for that client and folder.
 */
export class LeaseLists {
  /** A lease's Tools are no longer those that it listed before. */
  readonly changed = new Signal<Lease>()
  readonly #deps: LeaseListsDeps
  readonly #lists = new Map<Lease, LeaseList>()

  constructor(deps: LeaseListsDeps) {
    this.#deps = deps
  }

  /** Judges and stores a list, makes it the lease's Tools, and runs `use` in the same turn. */
  async take<Result>(
    lease: Lease,
    listing: Listing,
    use: (comparison: Comparison) => Result,
  ): Promise<Result> {
    const { source } = lease
    const fingerprint = await fingerprintOf(source, listing)
    const keep = (stored: StoredTools): Result =>
      this.#keep(lease, listing, fingerprint, stored, use)
    const same = this.#lists
      .values()
      .find((list) => list.source === source && list.fingerprint === fingerprint)
    if (same) return keep({ rows: same.rows, definitionBytes: 0 })
    return withJudged(this.#deps.catalog, lease, listing, keep)
  }

  #keep<Result>(
    lease: Lease,
    listing: Listing,
    fingerprint: string,
    stored: StoredTools,
    use: (comparison: Comparison) => Result,
  ): Result {
    const { catalog, clock } = this.#deps
    const { source } = lease
    const { rows } = stored
    const known = this.#lists.get(lease)
    const viewpoint = known || lease.isOwn ? undefined : viewpointOf(lease)
    const list = known ?? this.#start(lease, viewpoint)
    const isChanged = known?.fingerprint !== fingerprint
    Object.assign(list, { rows, fingerprint })
    if (isChanged) {
      lease.tools = new Map(rows.map((row) => [row[0], Object.assign(toolOfRow(row), { source })]))
      this.#showForReview(lease)
    }

    const found = this.#catalogBy(lease, listing, list, stored)
    const settle = (): void => {
      list.baseline = { rows, versionId: source.observed?.versionId }
    }
    const differs = found.hash !== source.observed?.hash
    if (!differs) settle()
    const result = use({
      isFirst: !known,
      differs,
      commit: (report) => {
        const check = commitSuccess(this.#deps, lease, report, listing, found)
        settle()
        return check
      },
    })
    if (viewpoint && !lease.vacated)
      catalog.sessionLists.write(source, viewpoint, rows, clock.now())
    if (known && isChanged) this.changed.emit(lease)
    return result
  }

  #start(lease: Lease, viewpoint: string | undefined): LeaseList {
    const { sessionLists } = this.#deps.catalog
    const { source } = lease
    const baseline = viewpoint ? sessionLists.read(source, viewpoint) : undefined
    const list = { source, rows: [], fingerprint: '', baseline }
    this.#lists.set(lease, list)
    sessionLists.live.add(list)
    void lease.ended.then(() => {
      this.#lists.delete(lease)
      sessionLists.live.delete(list)
      this.#showForReview(lease)
    })
    return list
  }

  #showForReview({ source }: Lease): void {
    if (source.options.review_changes) this.#deps.events.changed('sources')
  }

  /** What the catalog should be, now that the lease has listed this. */
  #catalogBy(lease: Lease, listing: Listing, list: LeaseList, stored: StoredTools): FoundCatalog {
    const { catalog, db } = this.#deps
    const { source } = lease
    const { observed } = source
    const { rows: after, baseline, fingerprint } = list
    if (fingerprint === observed?.fingerprint) return observed
    const settled = settledSurface(catalog, source)
    const sameContract = catalog.surfaces.of(source)?.contract === source.options.contract
    if (lease.isOwn || !observed || !sameContract || !(settled ?? baseline)) {
      return { ...versionOf(after, stored.definitionBytes), fingerprint }
    }
    if (baseline?.rows === after) return observed
    const retained = readRows(db, observed.versionId)
    const isUpgraded = settled?.serverVersion !== listing.server.version
    const { rows: before, versionId }: SessionList = baseline ?? {
      rows: assumedBefore(lease, retained, after, isUpgraded),
      versionId: observed.versionId,
    }
    const merged = withChanges(retained, {
      before,
      after,
      inStep: versionId === observed.versionId,
    })
    return merged ? { ...versionOf(merged, stored.definitionBytes), fingerprint: '' } : observed
  }
}

/** What a viewpoint that has never listed would have got before now. */
function assumedBefore(
  { client, launch }: Lease,
  retained: readonly ToolRow[],
  after: readonly ToolRow[],
  isUpgraded: boolean,
): readonly ToolRow[] {
  if (!client && !launch) return retained
  if (!isUpgraded) return after
  // A Tool that is missing may only be one that this client cannot use.
  const names = new Set(after.map(([name]) => name))
  return retained.filter(([name]) => names.has(name))
}
