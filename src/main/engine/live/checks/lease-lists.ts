import type { Clock } from '../../base/clock.ts'
import { type Events, Signal } from '../../base/events.ts'
import { type LiveList, type SessionList, withChanges } from '../../tenant/catalog/session-lists.ts'
import { readRows, type StoredTools, toolOfRow, versionOf } from '../../tenant/catalog/versions.ts'
import type { Listing } from '../../upstream/types.ts'
import type { Lease } from '../upstreams/lease.ts'
import {
  commitSuccess,
  type FindingsDeps,
  type FinishedCheck,
  fingerprintOf,
  type FoundCatalog,
  withJudged,
} from './findings.ts'
import { itemsIn } from './listed-items.ts'
import type { CheckReport } from './summary.ts'
import { settledSurface } from './surface.ts'
import { assumedBefore, keepLive, showForReview, viewpointOf } from './viewpoints.ts'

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
    await this.#deps.items.take(lease, itemsIn(listing, source.options.contract, lease.masker))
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
    const { catalog, clock, events, items } = this.#deps
    const { source } = lease
    const { rows } = stored
    const known = this.#lists.get(lease)
    const viewpoint = known || lease.isOwn ? undefined : viewpointOf(lease)
    const list = known ?? this.#start(lease, viewpoint)
    const isChanged = known?.fingerprint !== fingerprint
    Object.assign(list, { rows, fingerprint })
    if (isChanged) {
      lease.tools = new Map(rows.map((row) => [row[0], Object.assign(toolOfRow(row), { source })]))
      showForReview(events, lease)
    }

    const found = this.#catalogBy(lease, listing, list, stored)
    const settle = (): void => {
      list.baseline = { rows, versionId: source.observed?.versionId }
    }
    const differs = found.hash !== source.observed?.hash
    if (!differs) settle()
    const result = use({
      isFirst: !known,
      differs: differs || items.differ(lease),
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
    const list: LeaseList = { source, type: 'tool', rows: [], fingerprint: '', baseline }
    this.#lists.set(lease, list)
    keepLive(this.#deps, lease, list)
    void lease.ended.then(() => this.#lists.delete(lease))
    return list
  }

  /** What the catalog should be, now that the lease has listed this. */
  #catalogBy(lease: Lease, listing: Listing, list: LeaseList, stored: StoredTools): FoundCatalog {
    const { catalog, db } = this.#deps
    const { source } = lease
    const { observed } = source
    const { rows: after, baseline, fingerprint } = list
    if (observed && (lease.isPlayed || fingerprint === observed.fingerprint)) return observed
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
