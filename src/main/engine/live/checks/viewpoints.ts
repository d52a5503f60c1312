import { hash } from 'node:crypto'
import { canonicalJson } from '../../../../mcp/json.ts'
import type { Events } from '../../base/events.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import type { LiveList } from '../../tenant/catalog/session-lists.ts'
import type { ToolRow } from '../../tenant/catalog/versions.ts'
import type { Lease } from '../upstreams/lease.ts'

/** All that a list may depend on, besides the server itself. */
export function viewpointOf({ source, client, launch, masker }: Lease): string {
  const told = client ? [client.revision, client.info?.name ?? null, client.capabilities] : null
  const place = launch ? [launch.folder, launch.args.map(masker.mask)] : null
  return hash('sha256', canonicalJson([source.options.contract, told, place]), 'base64url')
}

/** What a viewpoint that has never listed would have got before now. */
export function assumedBefore(
  { client, launch }: Lease,
  retained: readonly ToolRow[],
  after: readonly ToolRow[],
  isUpgraded: boolean,
): readonly ToolRow[] {
  if (!client && !launch) return retained
  if (!isUpgraded) return after
  // What is missing may only be what this client cannot use.
  const names = new Set(after.map(([name]) => name))
  return retained.filter(([name]) => names.has(name))
}

export function showForReview(events: Events, { source }: Lease): void {
  if (source.options.review_changes) events.changed('sources')
}

/** Until the lease ends, the list can be reviewed and its definitions are not pruned. */
export function keepLive(
  { catalog, events }: { catalog: Catalog; events: Events },
  lease: Lease,
  list: LiveList,
): void {
  catalog.sessionLists.live.add(list)
  void lease.ended.then(() => {
    catalog.sessionLists.live.delete(list)
    showForReview(events, lease)
  })
}
