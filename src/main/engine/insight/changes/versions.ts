import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import type { CatalogDiff, CatalogVersion } from '../../../../shared/contract/history.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { timestamp } from '../../../../shared/time.ts'
import { diffCatalogs } from './diff/index.ts'
import type { ComparedTool } from './diff/tool-change.ts'

export interface VersionRow extends Omit<CatalogVersion, 'at'> {
  at: Instant
}

export interface VersionPair {
  from: VersionRow | undefined
  to: VersionRow
}

const VERSIONS = 'SELECT id, at, tool_count, compatible_count FROM catalog_versions'

/** Whether the `catalog_tools` row `t` is compatible. */
export const IS_COMPATIBLE = `coalesce(json_array_length(t.verdict_json, '$.reasons'), 0) = 0`

export function shownVersion(version: VersionRow): CatalogVersion {
  return { ...version, at: timestamp(version.at) }
}

/** Newest first. */
export function versionsOf(db: Database, sourceId: string): VersionRow[] {
  return db
    .prepare<[string], VersionRow>(`${VERSIONS} WHERE source_id = ? ORDER BY id DESC`)
    .all(sourceId)
}

/** `to` is the latest version unless given, and `from` the one before `to`. */
export function versionPair(
  db: Database,
  source: { id: string; name: string },
  wanted: { from?: number; to?: number },
): VersionPair {
  const versions = versionsOf(db, source.id)
  function find(id: number | undefined): VersionRow {
    const found = id === undefined ? versions[0] : versions.find((version) => version.id === id)
    if (found) return found
    throw new ToolwatchError(
      'not_found',
      id === undefined
        ? `${source.name} has no catalog yet: no Check has succeeded.`
        : `${source.name} has no catalog version ${id}. Its history lists those that it has.`,
    )
  }
  const to = find(wanted.to)
  const from = wanted.from === undefined ? versions.find(({ id }) => id < to.id) : find(wanted.from)
  return { from, to }
}

/** The Tools of a version that the other one does not have in just the same form. */
function toolsOnlyIn(db: Database, version = 0, other = 0): ComparedTool[] {
  return db
    .prepare<[number, number], { name: string; json: string; compatible: number }>(
      `SELECT t.native_name AS name, json, ${IS_COMPATIBLE} AS compatible
       FROM catalog_tools t JOIN definitions ON definitions.id = t.definition_id
       WHERE t.version_id = ? AND NOT EXISTS (
         SELECT 1 FROM catalog_tools o WHERE o.version_id = ? AND o.native_name = t.native_name
           AND o.definition_id = t.definition_id AND o.verdict_json IS t.verdict_json)`,
    )
    .all(version, other)
    .map((row) => ({ ...row, compatible: row.compatible === 1 }))
}

export async function diffVersions(db: Database, { from, to }: VersionPair): Promise<CatalogDiff> {
  const before = toolsOnlyIn(db, from?.id, to.id)
  await setImmediate()
  return diffCatalogs(before, toolsOnlyIn(db, to.id, from?.id))
}

export function definitionIn(
  db: Database,
  version: VersionRow | undefined,
  nativeName: string,
): string | undefined {
  return db
    .prepare<[number, string], string>(
      `SELECT json FROM catalog_tools JOIN definitions ON definitions.id = definition_id
       WHERE version_id = ? AND native_name = ?`,
    )
    .pluck()
    .get(version?.id ?? 0, nativeName)
}
