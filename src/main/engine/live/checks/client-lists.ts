import type { ItemType } from '../../../../shared/catalog-items.ts'
import { explainStoreError } from '../../base/store/errors.ts'
import type { CatalogEntry } from '../../tenant/catalog/catalog.ts'
import type { CatalogItem, ListedItem } from '../../tenant/catalog/items.ts'
import { isFresh } from '../../tenant/sources/freshness.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import { CheckFailure } from '../../upstream/types.ts'
import type { ClientSession } from '../sessions/client-sessions.ts'
import type { Lease } from '../upstreams/lease.ts'
import { yieldsToClients } from '../upstreams/upstreams.ts'
import { entriesIn } from './listed-items.ts'
import type { CheckDeps } from './run-check.ts'
import { CheckReport, failureOf } from './summary.ts'
import { settledSurface } from './surface.ts'
import type { Watch } from './watch.ts'

interface Checking {
  /** Undefined once the engine is stopping. */
  watchOf(source: SourceRecord): Watch | undefined
  renew(source: SourceRecord): Promise<void>
}

/** The lists that are read for clients, and what they mean for their Sources' Checks. */
export class ClientLists {
  readonly #deps: CheckDeps
  readonly #checking: Checking
  readonly #reading = new WeakSet<Lease>()

  constructor(deps: CheckDeps, checking: Checking) {
    this.#deps = deps
    this.#checking = checking
    deps.upstreams.opened.on((lease) => this.#takeBaseline(lease))
    deps.catalog.replaced.on(({ source }) => this.#readAgain(source))
  }

  /** Asks the server in the same turn, if it is connected. Throws a `CheckFailure`. */
  async read(lease: Lease): Promise<readonly CatalogEntry[]> {
    const release = lease.hold()
    this.#reading.add(lease)
    try {
      await this.#read(lease)
      return [...(lease.tools?.values() ?? [])]
    } catch (error) {
      const cause = explainStoreError(error, this.#deps.db.name)
      throw new CheckFailure(failureOf(cause, lease.masker.mask))
    } finally {
      this.#reading.delete(lease)
      release()
    }
  }

  /** Every page of a lease's prompts or templates. Throws a `CheckFailure`. */
  async readItems(lease: Lease, type: 'prompt' | 'template'): Promise<readonly CatalogItem[]> {
    const listed = await lease.upstream.listAll(`${type}s`)
    return this.take(lease, type, entriesIn(type, listed, lease.masker))
  }

  /** Keeps what a client's server has said beside its Tools. A Check follows if that is news. */
  async take(
    lease: Lease,
    type: ItemType,
    listed: readonly ListedItem[],
  ): Promise<readonly CatalogItem[]> {
    const { approvals, catalog, clock, items } = this.#deps
    const { source } = lease
    const before = items.of(lease, type)
    await items.take(lease, { [type]: listed })
    const taken = items.of(lease, type) ?? []
    if (taken === before) return taken
    const isUnread = !catalog.itemRowsOf(source)[type]
    // Review starts from the first list of a type, and a client may get that before any Check does.
    if (isUnread && source.options.review_changes) {
      approvals.approveFirst(source, {
        [type]: taken.map((it) => [it.nativeName, it.definitionId, null]),
      })
    }
    // Instructions come with the handshake, and wait for the list of Tools that follows it.
    if (type !== 'instructions' && (isUnread || items.differ(lease))) {
      lease.announcedAt = clock.elapsed()
      this.#checking.watchOf(source)?.announce()
    }
    return taken
  }

  async tryFor(source: SourceRecord, session: ClientSession): Promise<void> {
    try {
      await this.read(this.#deps.upstreams.leaseOf(source, session))
    } catch {
      // The Check that follows says why.
    }
  }

  async #read(lease: Lease): Promise<void> {
    const { catalog, clock, lists } = this.#deps
    const { source } = lease
    const report = new CheckReport(clock, lease.masker.mask)
    const isExpired = (): boolean => !isFresh(clock.now(), source.observed)
    // Where Toolwatch keeps a session of its own, that says what the catalog is.
    const standsIn = yieldsToClients(source)
    const [listing] = await Promise.all([
      lease.upstream.list({ inUse: true }),
      !standsIn && isExpired() ? this.#checking.renew(source) : undefined,
    ])
    report.listing = listing
    await lists.take(lease, listing, (comparison) => {
      const watch = this.#checking.watchOf(source)
      if (!watch || lease.vacated) return
      const { isFirst, differs } = comparison
      const { version, has_prompts, has_resources } = listing.server
      const isNewServer = settledSurface(catalog, source)?.serverVersion !== version
      const isOwed = watch.failingSince !== undefined || (isFirst && (differs || isNewServer))
      const counts = isExpired() || (standsIn && isOwed)
      if (counts) watch.count(() => comparison.commit(report))
      // Later changes keep to the pace of announcements. Prompts are left to a whole Check.
      const hasNews = counts ? isNewServer && (has_prompts || has_resources) : differs
      if (hasNews && (standsIn || isFirst)) {
        lease.announcedAt = clock.elapsed()
        watch.announce()
      }
    })
  }

  /** A client of the combined endpoint never lists, but a later Check needs a list to compare with. */
  #takeBaseline(lease: Lease): void {
    const { source, isOwn, holders, tools } = lease
    if (isOwn || tools || this.#reading.has(lease) || !yieldsToClients(source)) return
    if ([...holders].every((session) => session.source)) return
    this.read(lease).catch(() => {})
    const server = lease.client && lease.upstream.greeting?.server
    if (server?.has_prompts) this.readItems(lease, 'prompt').catch(() => {})
    if (server?.has_resources) this.readItems(lease, 'template').catch(() => {})
  }

  /** A server at a URL has changed for its sessions too, whether or not it told them. */
  #readAgain(source: SourceRecord): void {
    if (yieldsToClients(source)) return
    for (const lease of this.#deps.upstreams.running(source)) {
      if (lease.tools) this.read(lease).catch(() => {})
    }
  }
}
