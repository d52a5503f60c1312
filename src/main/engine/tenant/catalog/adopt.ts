import type { Database } from 'better-sqlite3'
import { isJsonObject } from '../../../../mcp/json.ts'
import { readLastCheck } from '../sources/check-log.ts'
import type { Sources } from '../sources/sources.ts'
import type { Approvals } from './approvals.ts'
import type { Catalog } from './catalog.ts'
import { definitionHash } from './definitions.ts'
import {
  type ByItemType,
  listedEntries,
  listedInstructions,
  type ListedItem,
  typesIn,
  writeItemRows,
} from './items.ts'
import type { SurfaceRecord } from './surfaces.ts'
import type { ToolRow } from './versions.ts'

interface AdoptDeps {
  db: Database
  sources: Sources
  catalog: Catalog
}

/** Format 3 kept the latest of these in a Source's surface, with no history. */
interface OldRecord extends SurfaceRecord {
  surface: SurfaceRecord['surface'] & {
    instructions?: string
    prompts: { json: string }[]
    templates: { json: string }[]
  }
}

function itemsIn({ surface }: OldRecord, mayBeUnread: boolean): ByItemType<ListedItem> {
  const items: ByItemType<ListedItem> = { instructions: listedInstructions(surface.instructions) }
  const lists = [
    ['prompt', surface.prompts, surface.capabilities.prompts],
    ['template', surface.templates, surface.capabilities.resources],
  ] as const
  for (const [type, list, capability] of lists) {
    // A list that had never been read was kept as an empty one.
    if (list.length === 0 && isJsonObject(capability) && mayBeUnread) continue
    items[type] = listedEntries(
      type,
      list.map(({ json }) => json),
    )
  }
  return items
}

/** Moves them into the version in force, and approves them, since Agents were offered them. */
export function adoptOldSurfaces({ db, sources, catalog }: AdoptDeps, approvals: Approvals): void {
  const old = db
    .prepare<[], { id: string; json: string }>(
      `SELECT source_id AS id, json FROM surfaces
       WHERE json_valid(json) AND json_type(json, '$.surface.prompts') NOT NULL`,
    )
    .all()
  const rowOf = (item: ListedItem): ToolRow => [
    item.name,
    catalog.definitions.store(item, definitionHash(item.json)).id,
    null,
  ]
  const adopt = db.transaction((id: string, record: OldRecord) => {
    db.prepare(
      `UPDATE surfaces SET json = json_remove(json,
         '$.surface.instructions', '$.surface.prompts', '$.surface.templates') WHERE source_id = ?`,
    ).run(id)
    const source = sources.get(id)
    if (!source?.observed) return
    const last = readLastCheck(db, id)
    const wasWhole = record.byOwnCopy && last?.ok === true && last.warnings.length === 0
    const items = typesIn(itemsIn(record, !wasWhole))
    const rows = Object.fromEntries(items.map(([type, listed]) => [type, listed.map(rowOf)]))
    writeItemRows(db, source.observed.versionId, rows)
    if (source.options.review_changes) approvals.approveFirstOfCatalog(source, rows)
  })
  for (const { id, json } of old) adopt(id, JSON.parse(json) as OldRecord)
}
