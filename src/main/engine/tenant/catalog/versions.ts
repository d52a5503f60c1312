import { hash } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { JudgedTool, Verdict } from '../compatibility/verdict.ts'
import { definitionHash, type Definitions } from './definitions.ts'
import { storedBytes } from './history-size.ts'

export interface VersionTool extends Verdict {
  nativeName: string
  definitionId: number
}

/** A judged catalog whose definitions are stored, ready to become a version. */
export interface PreparedVersion {
  hash: string
  compatibleCount: number
  /** What its rows and its new definitions add to the store. */
  addedBytes: number
  rows: [nativeName: string, definitionId: number, verdictJson: string | null][]
}

const CLEAN: Verdict = { reasons: [], warnings: [] }
const DEFINITIONS_PER_COMMIT = 128

/** In the order of their native names. */
export function readVersion(db: Database, versionId: number): VersionTool[] {
  return db
    .prepare<[number], PreparedVersion['rows'][number]>(
      `SELECT native_name, definition_id, verdict_json FROM catalog_tools
       WHERE version_id = ? ORDER BY native_name`,
    )
    .raw()
    .all(versionId)
    .map(([nativeName, definitionId, verdictJson]) => {
      const { reasons, warnings } =
        verdictJson === null ? CLEAN : (JSON.parse(verdictJson) as Verdict)
      return { nativeName, definitionId, reasons, warnings }
    })
}

/** The slow half of storing a catalog, done in slices; nothing that it writes is visible yet. */
export async function prepareVersion(
  db: Database,
  definitions: Definitions,
  tools: readonly JudgedTool[],
): Promise<PreparedVersion> {
  const sorted = tools.toSorted((a, b) => (a.name < b.name ? -1 : 1))
  const hashed = await mapInSlices(sorted, (tool) => ({ tool, digest: definitionHash(tool.json) }))
  let addedBytes = storedBytes('version', 0)
  const store = db.transaction((batch: typeof hashed): PreparedVersion['rows'] =>
    batch.map(({ tool, digest }) => {
      const { name, reasons, warnings } = tool
      const clean = reasons.length + warnings.length === 0
      const verdictJson = clean ? null : JSON.stringify({ reasons, warnings })
      const definition = definitions.store(tool, digest)
      addedBytes += definition.addedBytes
      addedBytes += storedBytes('tool', Buffer.byteLength(name + (verdictJson ?? '')))
      return [name, definition.id, verdictJson]
    }),
  )
  const batches = Map.groupBy(hashed, (_, at) => Math.floor(at / DEFINITIONS_PER_COMMIT))
  const rows = (await mapInSlices(batches.values(), store)).flat()
  return {
    hash: hash('sha256', JSON.stringify(rows), 'base64url'),
    compatibleCount: tools.filter(({ reasons }) => reasons.length === 0).length,
    addedBytes,
    rows,
  }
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
