import type { Database } from 'better-sqlite3'
import type { ItemType } from '../../../../shared/catalog-items.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { Approvals } from './approvals.ts'
import type { Catalog } from './catalog.ts'
import type { CatalogItem } from './items.ts'

export interface InstructionsDeps {
  db: Database
  catalog: Catalog
  approvals: Approvals
}

/**
 * What an Agent gets for these instructions. While they await review it gets the last
 * approved ones, since a model with none misuses Tools that are still offered. A text that only
 * another client's session was given is passed over: it may name that client's folder.
 */
export function approvedInstructions(
  { db, catalog, approvals }: InstructionsDeps,
  given: CatalogItem | undefined,
): CatalogItem | undefined {
  if (!given || !approvals.isAwaiting(given)) return given
  const { source, type } = given
  const ofSessions = new Set(catalog.sessionLists.all(source, type).map((it) => it.definitionId))
  const wasInCatalog = db.prepare(
    `SELECT 1 FROM catalog_versions v JOIN catalog_items ON version_id = v.id
     WHERE source_id = ? AND definition_id = ? LIMIT 1`,
  )
  const approved = approvals.approvedDefinitions(source, given)
  const id =
    approved.findLast((it) => wasInCatalog.get(source.id, it)) ??
    approved.findLast((it) => !ofSessions.has(it))
  return id === undefined ? undefined : catalog.itemOf(source, type, [given.nativeName, id, null])
}

/** Those of the catalog that review lets an Agent have. */
export function offeredItems(
  deps: InstructionsDeps,
  source: SourceRecord,
  type: ItemType,
): CatalogItem[] {
  const items = deps.catalog.itemsOf(source, type)
  if (type === 'instructions') return items.flatMap((it) => approvedInstructions(deps, it) ?? [])
  return items.filter((it) => !deps.approvals.isAwaiting(it))
}
