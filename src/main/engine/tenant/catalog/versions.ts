import { hash } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Verdict } from '../compatibility/verdict.ts'
import { definitionHash, type Definitions, type Storable } from './definitions.ts'
import { storedBytes } from './history-size.ts'

export interface VersionTool extends Verdict {
  nativeName: string
  definitionId: number
}

export type ToolRow = [nativeName: string, definitionId: number, verdictJson: string | null]

/** A judged catalog whose definitions are stored, ready to become a version. */
export interface PreparedVersion {
  hash: string
  compatibleCount: number
  /** What its rows and its new definitions add to the store. */
  addedBytes: number
  rows: ToolRow[]
}

const CLEAN: Verdict = { reasons: [], warnings: [] }
const DEFINITIONS_PER_COMMIT = 128

export function toolOfRow([nativeName, definitionId, verdictJson]: ToolRow): VersionTool {
  const { reasons, warnings } = verdictJson === null ? CLEAN : (JSON.parse(verdictJson) as Verdict)
  return { nativeName, definitionId, reasons, warnings }
}

/** In the order of their native names. */
export function readRows(db: Database, versionId: number): ToolRow[] {
  return db
    .prepare<[number], ToolRow>(
      `SELECT native_name, definition_id, verdict_json FROM catalog_tools
       WHERE version_id = ? ORDER BY native_name`,
    )
    .raw()
    .all(versionId)
}

export function readVersion(db: Database, versionId: number): VersionTool[] {
  return readRows(db, versionId).map(toolOfRow)
}

/** `definitionBytes` is what storing the definitions of these rows has added. */
export function versionOf(unsorted: readonly ToolRow[], definitionBytes: number): PreparedVersion {
  const rows = unsorted.toSorted(([a], [b]) => (a < b ? -1 : 1))
  let addedBytes = storedBytes('version', 0) + definitionBytes
  for (const [name, , verdictJson] of rows) {
    addedBytes += storedBytes('tool', Buffer.byteLength(name + (verdictJson ?? '')))
  }
  return {
    hash: hash('sha256', JSON.stringify(rows), 'base64url'),
    compatibleCount: rows.filter((row) => toolOfRow(row).reasons.length === 0).length,
    addedBytes,
    rows,
  }
}

/** A judged list whose definitions are stored. */
export interface StoredTools {
  /** In the order of the list. */
  rows: readonly ToolRow[]
  definitionBytes: number
}

/** An entry of a list. Only a Tool has a verdict. */
export type ListEntry = Storable & Partial<Verdict> & { name: string }

/** The slow half of storing a list, done in slices; nothing that it writes is visible yet. */
export async function storeTools(
  db: Database,
  definitions: Definitions,
  tools: readonly ListEntry[],
): Promise<StoredTools> {
  const hashed = await mapInSlices(tools, (tool) => ({ tool, digest: definitionHash(tool.json) }))
  let definitionBytes = 0
  const store = db.transaction((batch: typeof hashed): ToolRow[] =>
    batch.map(({ tool, digest }) => {
      const { name, reasons = [], warnings = [] } = tool
      const clean = reasons.length + warnings.length === 0
      const definition = definitions.store(tool, digest)
      definitionBytes += definition.addedBytes
      return [name, definition.id, clean ? null : JSON.stringify({ reasons, warnings })]
    }),
  )
  const batches = Map.groupBy(hashed, (_, at) => Math.floor(at / DEFINITIONS_PER_COMMIT))
  const rows = (await mapInSlices(batches.values(), store)).flat()
  return { rows, definitionBytes }
}

export function insertVersion(
  db: Database,
  sourceId: string,
  version: PreparedVersion,
  at: Instant,
): number {
  const { lastInsertRowid: id } = db
    .prepare('INSERT INTO catalog_versions VALUES (NULL, ?, ?, ?, ?, ?)')
    .run(sourceId, at, version.hash, version.rows.length, version.compatibleCount)
  const insert = db.prepare('INSERT INTO catalog_tools VALUES (?, ?, ?, ?)')
  for (const row of version.rows) insert.run(id, ...row)
  return Number(id)
}
